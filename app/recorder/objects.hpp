#pragma once

// What the layer remembers of the program's Vulkan objects.

#include <vulkan/vulkan.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "../capture/format.hpp"

namespace gpuprim::recorder {

using capture::OperationKind;
using capture::Span;
using capture::UseKind;

struct Buffer {
  VkBuffer handle = VK_NULL_HANDLE;
  std::uint64_t bytes = 0;
  std::uint64_t id = 0;
  /// Unset until it is bound to memory, and for a sparse buffer.
  std::optional<std::uint64_t> start;

  /// `size` may be VK_WHOLE_SIZE.
  Span part(std::uint64_t offset, std::uint64_t size) const {
    const std::uint64_t first = std::min(offset, bytes);
    return {*start + first, *start + first + std::min(size, bytes - first)};
  }
};

struct Place {
  std::uint32_t set = 0;
  std::uint32_t binding = 0;

  auto operator<=>(const Place&) const = default;
};

struct Module {
  explicit Module(const VkShaderModuleCreateInfo& info);

  std::vector<std::uint32_t> code;
  /// The descriptors that it declares, each with whether it may be written.
  std::map<Place, bool> descriptors;
  bool takes_addresses = false;
};

struct SetLayout {
  struct Binding {
    VkDescriptorType type{};
    std::uint32_t count = 0;
  };
  std::map<std::uint32_t, Binding> bindings;
};

struct PipelineLayout {
  std::vector<SetLayout> sets;
  std::uint32_t push_bytes = 0;
};

struct Pipeline {
  std::uint64_t id = 0;
  std::shared_ptr<const Module> module;
  std::string entry;
  std::map<std::uint32_t, std::uint32_t> constants;
  /// The size that it requires, or 0.
  std::uint32_t subgroup = 0;
  std::uint32_t push_bytes = 0;
  std::string problem;
};

struct Descriptor {
  std::weak_ptr<const Buffer> buffer;
  std::uint64_t offset = 0;
  std::uint64_t bytes = 0;
};

/// Of each binding, only the first element is kept.
struct DescriptorSet {
  SetLayout layout;
  std::map<std::uint32_t, Descriptor> buffers;
};

using UpdateTemplate = std::vector<VkDescriptorUpdateTemplateEntry>;

/// The handles of one device. One that is used again replaces its earlier entry.
struct Objects {
  std::map<VkDeviceMemory, std::uint64_t> memories;
  std::map<VkBuffer, std::shared_ptr<Buffer>> buffers;
  std::map<VkDeviceAddress, std::weak_ptr<const Buffer>> addresses;
  std::map<VkShaderModule, std::shared_ptr<const Module>> modules;
  std::map<VkDescriptorSetLayout, SetLayout> set_layouts;
  std::map<VkPipelineLayout, PipelineLayout> pipeline_layouts;
  std::map<VkPipeline, std::shared_ptr<const Pipeline>> pipelines;
  std::map<VkDescriptorSet, std::shared_ptr<DescriptorSet>> sets;
  std::map<VkDescriptorUpdateTemplate, UpdateTemplate> templates;
  std::uint64_t last_id = 0;

  void bind(VkBuffer buffer, VkDeviceMemory memory, std::uint64_t offset);
  /// Null unless the buffer is bound to memory.
  std::shared_ptr<const Buffer> bound(VkBuffer buffer) const;
  /// The rest of the buffer from this address on, if the program has asked for its address.
  std::optional<Descriptor> at_address(VkDeviceAddress address) const;
  void add_pipeline(VkPipeline handle, const VkComputePipelineCreateInfo& info);

  void write(DescriptorSet& set, const VkWriteDescriptorSet& update) const;
  void write(DescriptorSet& set, const UpdateTemplate& entries, const void* data) const;
  void copy(const VkCopyDescriptorSet& update);
};

template <class Structure>
const Structure* in_chain(const void* next, int type) {
  const auto* each = static_cast<const VkBaseInStructure*>(next);
  while (each != nullptr && each->sType != type) each = each->pNext;
  return reinterpret_cast<const Structure*>(each);
}

bool is_dynamic(VkDescriptorType type);

}  // namespace gpuprim::recorder
