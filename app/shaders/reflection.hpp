#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "shaders/compiler.hpp"

namespace gpuprim {

/// What a user's shader needs from whoever dispatches it.
struct ShaderInterface {
  /// Of a block of push constants or of a buffer.
  struct Member {
    std::string name;
    std::uint32_t offset = 0;
    /// 0 for an array of any length.
    std::size_t bytes = 0;
    /// Such as `u32` or `f32`, for a vector or an array too; or `address`. Empty for any other.
    std::string scalar;
  };

  struct Descriptor {
    std::string name;
    bool is_uniform = false;
    bool is_written = false;
    bool is_accumulated = false;
    /// Whether the shader asks how long the buffer is.
    bool is_measured = false;
    std::vector<Member> members;
    /// The last of them that the shader uses.
    Member last_used;
    /// That of its register in HLSL: `b` for a uniform block, `t` if it is read-only, and else `u`.
    char register_class = 'u';
  };

  /// Those that it really uses.
  std::map<DescriptorPlace, Descriptor> descriptors;
  /// Up to the last that it really uses.
  std::vector<Member> push_constants;
  /// The name of each specialization constant, by id.
  std::map<std::uint32_t, std::string> constants;

  std::size_t push_bytes() const;
};

/// These throw CaseError, where a driver would rather crash.
Names compute_entry_points(const Spirv& code, const Kernel& kernel);
ShaderInterface reflect(const Spirv& code, const Kernel& kernel);
void require_fit(const ShaderInterface& shader, const Step& step);

struct BoundRange {
  std::uint64_t offset = 0;
  std::uint64_t bytes = 0;
};

/// The part of its buffer that a descriptor gets. `room` is the buffer's size with the guard after
/// it.
BoundRange bound_range(const Binding& binding, const ShaderInterface::Descriptor& descriptor,
                       std::uint64_t room, const DeviceLimits& limits);

}  // namespace gpuprim
