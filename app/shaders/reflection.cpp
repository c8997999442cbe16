#include "shaders/reflection.hpp"

#include <spirv_cross/spirv_cross_c.h>

#include <memory>
#include <span>

#include "base/errors.hpp"
#include "base/text.hpp"
#include "shaders/behaviour.hpp"

namespace gpuprim {
namespace {

std::string scalar_of(spvc_type type) {
  if (spvc_type_get_storage_class(type) == SpvStorageClassPhysicalStorageBuffer) return "address";
  const std::map<spvc_basetype, std::string> names{
      {SPVC_BASETYPE_UINT32, "u32"}, {SPVC_BASETYPE_INT32, "i32"}, {SPVC_BASETYPE_FP32, "f32"},
      {SPVC_BASETYPE_UINT64, "u64"}, {SPVC_BASETYPE_INT64, "i64"}, {SPVC_BASETYPE_FP64, "f64"},
      {SPVC_BASETYPE_UINT16, "u16"}, {SPVC_BASETYPE_INT16, "i16"}, {SPVC_BASETYPE_FP16, "f16"},
      {SPVC_BASETYPE_UINT8, "u8"},   {SPVC_BASETYPE_INT8, "i8"}};
  const auto found = names.find(spvc_type_get_basetype(type));
  return found == names.end() ? "" : found->second;
}

class Reflector {
 public:
  Reflector(const Spirv& code, const Kernel& kernel)
      : kernel_(&kernel), behaviour_(behaviour_of(code)) {
    spvc_context context = nullptr;
    check(spvc_context_create(&context));
    context_.reset(context);
    spvc_parsed_ir parsed = nullptr;
    check(spvc_context_parse_spirv(context, code.data(), code.size(), &parsed));
    check(spvc_context_create_compiler(context, SPVC_BACKEND_NONE, parsed,
                                       SPVC_CAPTURE_MODE_TAKE_OWNERSHIP, &compiler_));
  }

  Names entry_points() const {
    const spvc_entry_point* entries = nullptr;
    std::size_t count = 0;
    check(spvc_compiler_get_entry_points(compiler_, &entries, &count));
    Names names;
    for (const spvc_entry_point& each : std::span(entries, count)) {
      if (each.execution_model == SpvExecutionModelGLCompute) names.emplace_back(each.name);
    }
    return names;
  }

  ShaderInterface interface() {
    enter(kernel_->user.value_or(UserShader()).entry);
    for (const auto type : {SPVC_RESOURCE_TYPE_STORAGE_IMAGE, SPVC_RESOURCE_TYPE_SAMPLED_IMAGE,
                            SPVC_RESOURCE_TYPE_SEPARATE_IMAGE, SPVC_RESOURCE_TYPE_SEPARATE_SAMPLERS,
                            SPVC_RESOURCE_TYPE_ACCELERATION_STRUCTURE}) {
      for (const spvc_reflected_resource& resource : list(type)) {
        throw CaseError("{} uses {}, but a manifest binds only buffers", kernel_->path,
                        *resource.name == 0 ? "an image or a sampler" : in_quotes(resource.name));
      }
    }
    ShaderInterface shader{.constants = constants()};
    for (const auto type : {SPVC_RESOURCE_TYPE_STORAGE_BUFFER, SPVC_RESOURCE_TYPE_UNIFORM_BUFFER}) {
      for (const spvc_reflected_resource& resource : list(type))
        add_descriptor(resource, type == SPVC_RESOURCE_TYPE_UNIFORM_BUFFER, shader);
    }
    for (const spvc_reflected_resource& block : list(SPVC_RESOURCE_TYPE_PUSH_CONSTANT))
      shader.push_constants = used_members(block);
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

  spvc_type type_of(spvc_type_id id) const { return spvc_compiler_get_type_handle(compiler_, id); }

  void enter(const std::string& entry) {
    if (const Names names = entry_points(); !has(names, entry)) {
      throw CaseError("{} has no compute entry point '{}'; set \"entry\" to one of: {}",
                      kernel_->path, entry, join(names));
    }
    check(spvc_compiler_set_entry_point(compiler_, entry.c_str(), SpvExecutionModelGLCompute));
    spvc_set active = nullptr;
    check(spvc_compiler_get_active_interface_variables(compiler_, &active));
    check(
        spvc_compiler_create_shader_resources_for_active_variables(compiler_, &resources_, active));
  }

  std::span<const spvc_reflected_resource> list(spvc_resource_type type) const {
    const spvc_reflected_resource* resources = nullptr;
    std::size_t count = 0;
    check(spvc_resources_get_resource_list_for_type(resources_, type, &resources, &count));
    return {resources, count};
  }

  std::map<std::uint32_t, std::string> constants() const {
    const spvc_specialization_constant* constants = nullptr;
    std::size_t count = 0;
    check(spvc_compiler_get_specialization_constants(compiler_, &constants, &count));
    std::map<std::uint32_t, std::string> names;
    for (const spvc_specialization_constant& constant : std::span(constants, count)) {
      std::string& name = names[constant.constant_id];
      if (name.empty()) name = spvc_compiler_get_name(compiler_, constant.id);
    }
    return names;
  }

  std::vector<ShaderInterface::Member> members_of(spvc_type_id id) const {
    spvc_type block = type_of(id);
    std::vector<ShaderInterface::Member> members(spvc_type_get_num_member_types(block));
    for (unsigned index = 0; index < members.size(); ++index) {
      ShaderInterface::Member& member = members[index];
      member.name = spvc_compiler_get_member_name(compiler_, id, index);
      member.scalar = scalar_of(type_of(spvc_type_get_member_type(block, index)));
      check(spvc_compiler_type_struct_member_offset(compiler_, block, index, &member.offset));
      check(spvc_compiler_get_declared_struct_member_size(compiler_, block, index, &member.bytes));
    }
    return members;
  }

  std::vector<ShaderInterface::Member> used_members(const spvc_reflected_resource& block) const {
    const spvc_buffer_range* ranges = nullptr;
    std::size_t count = 0;
    check(spvc_compiler_get_active_buffer_ranges(compiler_, block.id, &ranges, &count));
    std::vector<ShaderInterface::Member> members = members_of(block.base_type_id);
    std::erase_if(members, [&](const ShaderInterface::Member& member) {
      return std::ranges::none_of(std::span(ranges, count), [&](const spvc_buffer_range& range) {
        return range.offset >= member.offset;
      });
    });
    std::ranges::sort(members, {}, &ShaderInterface::Member::offset);
    return members;
  }

  bool is_read_only(const spvc_reflected_resource& block) const {
    const SpvDecoration* decorations = nullptr;
    std::size_t count = 0;
    check(spvc_compiler_get_buffer_block_decorations(compiler_, block.id, &decorations, &count));
    return has(std::span(decorations, count), SpvDecorationNonWritable);
  }

  void add_descriptor(const spvc_reflected_resource& resource, bool is_uniform,
                      ShaderInterface& shader) const {
    const auto decoration = [&](SpvDecoration which) {
      return spvc_compiler_get_decoration(compiler_, resource.id, which);
    };
    const DescriptorPlace place{decoration(SpvDecorationDescriptorSet),
                                decoration(SpvDecorationBinding)};
    if (spvc_type_get_num_array_dimensions(type_of(resource.type_id)) != 0)
      throw CaseError("{}: '{}' must be a single buffer, not an array", kernel_->path,
                      resource.name);
    const char kind = is_uniform ? 'b' : is_read_only(resource) ? 't' : 'u';
    // Several blocks may be views of one binding.
    ShaderInterface::Descriptor& descriptor =
        shader.descriptors
            .emplace(place,
                     ShaderInterface::Descriptor{.name = resource.name,
                                                 .is_uniform = is_uniform,
                                                 .members = members_of(resource.base_type_id),
                                                 .register_class = kind})
            .first->second;
    if (descriptor.is_uniform != is_uniform ||
        (behaviour_.is_from_hlsl && descriptor.register_class != kind)) {
      throw CaseError(
          "{}: '{}' and '{}' are different buffers, but both have binding {}. HLSL's registers t, "
          "u "
          "and b each count from 0, so give each buffer its own number or a [[vk::binding(N)]], or "
          "shift the registers apart, as dxc's -fvk-u-shift and -fvk-b-shift do",
          kernel_->path, descriptor.name, resource.name, place.binding);
    }
    if (const auto used = used_members(resource); !used.empty()) descriptor.last_used = used.back();
    descriptor.is_written |= behaviour_.written.contains(resource.id);
    descriptor.is_accumulated |= behaviour_.accumulated.contains(resource.id);
    descriptor.is_measured |= behaviour_.measured.contains(resource.id);
  }

  const Kernel* kernel_;
  Behaviour behaviour_;
  std::unique_ptr<spvc_context_s, Destroy> context_;
  spvc_compiler compiler_ = nullptr;
  spvc_resources resources_ = nullptr;
};

}  // namespace

std::size_t ShaderInterface::push_bytes() const {
  return push_constants.empty() ? 0 : push_constants.back().offset + push_constants.back().bytes;
}

Names compute_entry_points(const Spirv& code, const Kernel& kernel) {
  return Reflector(code, kernel).entry_points();
}

ShaderInterface reflect(const Spirv& code, const Kernel& kernel) {
  return Reflector(code, kernel).interface();
}

void require_fit(const ShaderInterface& shader, const Step& step) {
  for (const auto& [place, descriptor] : shader.descriptors) {
    const auto binding = std::ranges::find(step.bindings, place, &Binding::place);
    if (binding != step.bindings.end()) {
      if (!binding->is_words ||
          descriptor.last_used.offset < std::max<std::uint64_t>(binding->bytes, 1))
        continue;
      throw CaseError("{}: {} reads '{}' at byte {} of binding {}, but its 'words' give {} bytes",
                      step.place, step.kernel.path, descriptor.last_used.name,
                      descriptor.last_used.offset, place.binding, binding->bytes);
    }
    throw CaseError("{}: {} uses binding {}{} ('{}'), which the pass's 'bindings' lacks",
                    step.place, step.kernel.path, place.binding,
                    place.set == 0 ? "" : fmt::format(" of set {}", place.set), descriptor.name);
  }
  if (shader.push_bytes() > step.push_bytes()) {
    throw CaseError(
        "{}: {} reads {} bytes of push constants, up to '{}', but the pass's 'push' gives {}",
        step.place, step.kernel.path, shader.push_bytes(), shader.push_constants.back().name,
        step.push_bytes());
  }
}

BoundRange bound_range(const Binding& binding, const ShaderInterface::Descriptor& descriptor,
                       std::uint64_t room, const DeviceLimits& limits) {
  constexpr std::uint64_t promised_uniform_bytes = 16384;
  const std::uint64_t offset = binding.slice.offset;
  const std::uint64_t bytes =
      binding.is_exact || descriptor.is_measured ? binding.bytes : room - offset;
  // A range cannot be empty. The buffer's first byte stands in, which no access fits into.
  if (bytes == 0) return {0, 1};
  return {offset, std::min(bytes, descriptor.is_uniform ? promised_uniform_bytes
                                                        : limits.max_binding_bytes)};
}

}  // namespace gpuprim
