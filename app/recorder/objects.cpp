#include "objects.hpp"

#include <cstring>
#include <set>
#include <spirv/unified1/spirv.hpp>

namespace gpuprim::recorder {
namespace {

/// No allocation is larger.
constexpr int memory_bits = 40;

bool is_buffer(VkDescriptorType type) {
  return type == VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER || type == VK_DESCRIPTOR_TYPE_STORAGE_BUFFER ||
         is_dynamic(type);
}

/// For each of `count` descriptors, its binding if it is the first element of one. An update that
/// runs past the end of a binding goes on in the next.
std::vector<std::optional<std::uint32_t>> bindings_from(const SetLayout& layout,
                                                        std::uint32_t first, std::uint32_t element,
                                                        std::uint32_t count) {
  std::vector<std::optional<std::uint32_t>> found;
  for (auto each = layout.bindings.find(first);
       each != layout.bindings.end() && is_buffer(each->second.type); ++each, element = 0) {
    for (; element < each->second.count && found.size() < count; ++element)
      found.push_back(element == 0 ? std::optional(each->first) : std::nullopt);
  }
  return found;
}

/// What a module says of its variables.
struct Declarations {
  std::map<std::uint32_t, Place> places;
  std::set<std::uint32_t> read_only;
  /// For a structure: how many members it has that may be written.
  std::map<std::uint32_t, int> writable_members;
  /// For a variable its pointer type, and for that its structure.
  std::map<std::uint32_t, std::uint32_t> types;
  bool takes_addresses = false;

  void add(spv::Op op, std::span<const std::uint32_t> words) {
    if (op == spv::OpCapability && !words.empty())
      takes_addresses |= words[0] == spv::CapabilityPhysicalStorageBufferAddresses;
    if (words.size() < 2) return;
    if (op == spv::OpTypeStruct) writable_members[words[0]] += static_cast<int>(words.size()) - 1;
    if (op == spv::OpVariable) types[words[1]] = words[0];
    if (op == spv::OpDecorate && words[1] == spv::DecorationNonWritable) read_only.insert(words[0]);
    if (words.size() < 3) return;
    if (op == spv::OpTypePointer) types[words[0]] = words[2];
    if (op == spv::OpMemberDecorate && words[2] == spv::DecorationNonWritable)
      --writable_members[words[0]];
    if (op != spv::OpDecorate) return;
    if (words[1] == spv::DecorationDescriptorSet) places[words[0]].set = words[2];
    if (words[1] == spv::DecorationBinding) places[words[0]].binding = words[2];
  }
};

}  // namespace

bool is_dynamic(VkDescriptorType type) {
  return type == VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER_DYNAMIC ||
         type == VK_DESCRIPTOR_TYPE_STORAGE_BUFFER_DYNAMIC;
}

Module::Module(const VkShaderModuleCreateInfo& info)
    : code(info.pCode, info.pCode + info.codeSize / 4) {
  constexpr std::size_t header_words = 5;
  Declarations all;
  for (std::size_t at = header_words; at < code.size();) {
    const auto length = std::clamp<std::size_t>(code[at] >> 16, 1, code.size() - at);
    const auto op = static_cast<spv::Op>(code[at] & spv::OpCodeMask);
    if (op == spv::OpFunction) break;
    all.add(op, std::span(code).subspan(at + 1, length - 1));
    at += length;
  }
  takes_addresses = all.takes_addresses;
  for (const auto& [id, place] : all.places) {
    descriptors[place] |=
        !all.read_only.contains(id) && all.writable_members[all.types[all.types[id]]] > 0;
  }
}

void Objects::bind(VkBuffer buffer, VkDeviceMemory memory, std::uint64_t offset) {
  const auto [place, is_new] = memories.try_emplace(memory, (last_id + 1) << memory_bits);
  if (is_new) ++last_id;
  if (buffers.contains(buffer)) buffers.at(buffer)->start = place->second + offset;
}

std::shared_ptr<const Buffer> Objects::bound(VkBuffer buffer) const {
  const auto found = buffers.find(buffer);
  return found != buffers.end() && found->second->start ? found->second : nullptr;
}

std::optional<Descriptor> Objects::at_address(VkDeviceAddress address) const {
  for (auto each = std::reverse_iterator(addresses.upper_bound(address)); each != addresses.rend();
       ++each) {
    const auto buffer = each->second.lock();
    if (buffer && address - each->first < buffer->bytes)
      return Descriptor{buffer, address - each->first, VK_WHOLE_SIZE};
  }
  return std::nullopt;
}

void Objects::add_pipeline(VkPipeline handle, const VkComputePipelineCreateInfo& info) {
  const VkPipelineShaderStageCreateInfo& stage = info.stage;
  Pipeline pipeline{.id = ++last_id,
                    .entry = stage.pName,
                    .push_bytes = pipeline_layouts[info.layout].push_bytes};
  if (modules.contains(stage.module)) {
    pipeline.module = modules.at(stage.module);
  } else if (const auto* code = in_chain<VkShaderModuleCreateInfo>(
                 stage.pNext, VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO)) {
    pipeline.module = std::make_shared<Module>(*code);
  } else {
    pipelines.erase(handle);
    return;
  }
  if (const auto* size = in_chain<VkPipelineShaderStageRequiredSubgroupSizeCreateInfo>(
          stage.pNext, VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_REQUIRED_SUBGROUP_SIZE_CREATE_INFO))
    pipeline.subgroup = size->requiredSubgroupSize;
  if (const VkSpecializationInfo* given = stage.pSpecializationInfo) {
    for (const auto& entry : std::span(given->pMapEntries, given->mapEntryCount)) {
      if (entry.size != 4) {
        pipeline.problem = "has a specialization constant that is not 32 bits wide";
        continue;
      }
      std::memcpy(&pipeline.constants[entry.constantID],
                  static_cast<const char*>(given->pData) + entry.offset, 4);
    }
  }
  pipelines[handle] = std::make_shared<Pipeline>(std::move(pipeline));
}

void Objects::write(DescriptorSet& set, const VkWriteDescriptorSet& update) const {
  write(set,
        {{update.dstBinding, update.dstArrayElement, update.descriptorCount, update.descriptorType,
          0, sizeof(VkDescriptorBufferInfo)}},
        update.pBufferInfo);
}

void Objects::write(DescriptorSet& set, const UpdateTemplate& entries, const void* data) const {
  for (const VkDescriptorUpdateTemplateEntry& entry : entries) {
    if (!is_buffer(entry.descriptorType)) continue;
    const char* next = static_cast<const char*>(data) + entry.offset;
    for (const auto binding : bindings_from(set.layout, entry.dstBinding, entry.dstArrayElement,
                                            entry.descriptorCount)) {
      VkDescriptorBufferInfo info;
      std::memcpy(&info, next, sizeof(info));
      next += entry.stride;
      if (binding) set.buffers[*binding] = {bound(info.buffer), info.offset, info.range};
    }
  }
}

void Objects::copy(const VkCopyDescriptorSet& update) {
  if (!sets.contains(update.srcSet) || !sets.contains(update.dstSet)) return;
  DescriptorSet& source = *sets.at(update.srcSet);
  DescriptorSet& target = *sets.at(update.dstSet);
  const std::uint32_t count = update.descriptorCount;
  const auto from = bindings_from(source.layout, update.srcBinding, update.srcArrayElement, count);
  const auto to = bindings_from(target.layout, update.dstBinding, update.dstArrayElement, count);
  for (std::size_t i = 0; i < std::min(from.size(), to.size()); ++i) {
    if (to[i]) target.buffers[*to[i]] = from[i] ? source.buffers[*from[i]] : Descriptor();
  }
}

}  // namespace gpuprim::recorder
