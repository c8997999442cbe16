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

}  // namespace gpuprim
