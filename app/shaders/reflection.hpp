#pragma once

#include <cstdint>
#include <map>
#include <string>

#include "shaders/compiler.hpp"

namespace gpuprim {

/// What a user's shader needs from whoever dispatches it.
struct ShaderInterface {
  struct Descriptor {
    std::string name;
    bool is_uniform = false;
  };

  /// By binding number, those that it really uses.
  std::map<std::uint32_t, Descriptor> descriptors;
  std::size_t push_bytes = 0;
  std::string last_push_member;
};

/// These throw CaseError, where a driver would rather crash.
ShaderInterface reflect(const Spirv& code, const Kernel& kernel);
void require_fit(const ShaderInterface& shader, const Step& step);

}  // namespace gpuprim
