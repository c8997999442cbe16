#include "backends/backend.hpp"

#include "shaders/reflection.hpp"

namespace gpuprim {

void Program::note_writers(const Step& step, const ShaderInterface& shader) {
  for (const Binding& binding : step.bindings) {
    const auto descriptor = shader.descriptors.find(binding.place);
    if (descriptor != shader.descriptors.end() && descriptor->second.is_written)
      writers[binding.slice.buffer].insert(step.kernel.path);
  }
}

}  // namespace gpuprim
