#include "shaders/reflection.hpp"

#include <spirv_cross/spirv_cross_c.h>

#include <memory>
#include <span>

#include "base/errors.hpp"
#include "base/text.hpp"

namespace gpuprim {
namespace {

class Reflector {
 public:
  Reflector(const Spirv& code, const Kernel& kernel) : kernel_(&kernel) {
    spvc_context context = nullptr;
    check(spvc_context_create(&context));
    context_.reset(context);
    spvc_parsed_ir parsed = nullptr;
    check(spvc_context_parse_spirv(context, code.data(), code.size(), &parsed));
    check(spvc_context_create_compiler(context, SPVC_BACKEND_NONE, parsed,
                                       SPVC_CAPTURE_MODE_TAKE_OWNERSHIP, &compiler_));
    enter(kernel.user.value_or(UserShader()).entry);
    spvc_set active = nullptr;
    check(spvc_compiler_get_active_interface_variables(compiler_, &active));
    check(
        spvc_compiler_create_shader_resources_for_active_variables(compiler_, &resources_, active));
  }

  ShaderInterface interface() const {
    ShaderInterface shader;
    for (const auto type : {SPVC_RESOURCE_TYPE_STORAGE_IMAGE, SPVC_RESOURCE_TYPE_SAMPLED_IMAGE,
                            SPVC_RESOURCE_TYPE_SEPARATE_IMAGE, SPVC_RESOURCE_TYPE_SEPARATE_SAMPLERS,
                            SPVC_RESOURCE_TYPE_ACCELERATION_STRUCTURE}) {
      for (const spvc_reflected_resource& resource : list(type)) {
        throw CaseError("{} uses '{}', but a manifest binds only buffers", kernel_->path,
                        resource.name);
      }
    }
    for (const auto type : {SPVC_RESOURCE_TYPE_STORAGE_BUFFER, SPVC_RESOURCE_TYPE_UNIFORM_BUFFER}) {
      for (const spvc_reflected_resource& resource : list(type)) {
        const bool is_array = spvc_type_get_num_array_dimensions(
                                  spvc_compiler_get_type_handle(compiler_, resource.type_id)) != 0;
        if (is_array ||
            spvc_compiler_get_decoration(compiler_, resource.id, SpvDecorationDescriptorSet) != 0) {
          throw CaseError("{}: '{}' must be a single buffer in set 0", kernel_->path,
                          resource.name);
        }
        shader.descriptors[spvc_compiler_get_decoration(compiler_, resource.id,
                                                        SpvDecorationBinding)] = {
            resource.name, type == SPVC_RESOURCE_TYPE_UNIFORM_BUFFER};
      }
    }
    for (const spvc_reflected_resource& block : list(SPVC_RESOURCE_TYPE_PUSH_CONSTANT))
      add_push_constants(block, shader);
    return shader;
  }

 private:
  struct Destroy {
    void operator()(spvc_context context) const { spvc_context_destroy(context); }
  };

  void check(spvc_result result) const {
    if (result == SPVC_SUCCESS) return;
    throw CaseError("{} is not valid SPIR-V: {}", kernel_->path,
                    context_ ? spvc_context_get_last_error_string(context_.get()) : "");
  }

  void enter(const std::string& entry) {
    const spvc_entry_point* entries = nullptr;
    std::size_t count = 0;
    check(spvc_compiler_get_entry_points(compiler_, &entries, &count));
    Names names;
    for (const spvc_entry_point& each : std::span(entries, count)) {
      if (each.execution_model == SpvExecutionModelGLCompute) names.emplace_back(each.name);
    }
    if (!has(names, entry)) {
      throw CaseError("{} has no compute entry point '{}'; set \"entry\" to one of: {}",
                      kernel_->path, entry, join(names));
    }
    check(spvc_compiler_set_entry_point(compiler_, entry.c_str(), SpvExecutionModelGLCompute));
  }

  std::span<const spvc_reflected_resource> list(spvc_resource_type type) const {
    const spvc_reflected_resource* resources = nullptr;
    std::size_t count = 0;
    check(spvc_resources_get_resource_list_for_type(resources_, type, &resources, &count));
    return {resources, count};
  }

  void add_push_constants(const spvc_reflected_resource& block, ShaderInterface& shader) const {
    const spvc_buffer_range* ranges = nullptr;
    std::size_t count = 0;
    check(spvc_compiler_get_active_buffer_ranges(compiler_, block.id, &ranges, &count));
    for (const spvc_buffer_range& range : std::span(ranges, count)) {
      // A member's range runs up to the next one, padding included.
      std::size_t size = 0;
      check(spvc_compiler_get_declared_struct_member_size(
          compiler_, spvc_compiler_get_type_handle(compiler_, block.base_type_id), range.index,
          &size));
      if (range.offset + size <= shader.push_bytes) continue;
      shader.push_bytes = range.offset + size;
      shader.last_push_member =
          spvc_compiler_get_member_name(compiler_, block.base_type_id, range.index);
    }
  }

  const Kernel* kernel_;
  std::unique_ptr<spvc_context_s, Destroy> context_;
  spvc_compiler compiler_ = nullptr;
  spvc_resources resources_ = nullptr;
};

}  // namespace

ShaderInterface reflect(const Spirv& code, const Kernel& kernel) {
  return Reflector(code, kernel).interface();
}

void require_fit(const ShaderInterface& shader, const Step& step) {
  for (const auto& [number, descriptor] : shader.descriptors) {
    if (std::ranges::find(step.bindings, number, &Binding::number) == step.bindings.end()) {
      throw CaseError("{}: {} uses binding {} ('{}'), which the pass's 'bindings' lacks",
                      step.place, step.kernel.path, number, descriptor.name);
    }
  }
  if (shader.push_bytes > step.push_bytes()) {
    throw CaseError(
        "{}: {} reads {} bytes of push constants, up to '{}', but the pass's 'push' gives {}",
        step.place, step.kernel.path, shader.push_bytes, shader.last_push_member,
        step.push_bytes());
  }
}

}  // namespace gpuprim
