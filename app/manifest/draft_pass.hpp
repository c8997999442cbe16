#pragma once

// One pass of a first manifest.

#include "manifest/draft.hpp"
#include "shaders/reflection.hpp"

namespace gpuprim {

struct DraftPass {
  std::string path;
  std::string entry;
  ShaderInterface shader;
  std::uint64_t threads = 0;
  /// The usual parameters whose macros the shader uses, with the values that it was compiled with.
  Params parameters;
  /// The id of the specialization constant that sets the workgroup's size, if one does.
  std::optional<std::uint32_t> workgroup_constant;
};

/// One for each entry point, in the order of the source.
std::vector<DraftPass> passes_in_shader(const std::string& path, const DraftRequest& request);

/// A name for the block that can also name a buffer of a manifest.
std::string block_name(const ShaderInterface& shader, DescriptorPlace place);

/// `buffers` has the buffer for each block's name.
std::string pass_text(const DraftPass& pass, const Params& buffers, const std::string& folder);

}  // namespace gpuprim
