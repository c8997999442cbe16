// A Vulkan layer that makes a software driver misbehave, or describe itself as another device:
//
//   GPUPRIM_LAYER_DROP    any of the words dispatches, transfers and timestamps
//   GPUPRIM_LAYER_AFTER   the submissions that go well first; by default none
//   GPUPRIM_LAYER_DEVICE  a name from pretence.cpp
//   GPUPRIM_LAYER_AS_GPU  if set, that device also has its own type, where else it stays a CPU
//   GPUPRIM_LAYER_LOG     if set, each submission prints a line
#include <vulkan/vk_layer.h>

#include <atomic>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <mutex>
#include <set>
#include <string>
#include <string_view>

#include "pretence.hpp"

namespace {

/// A process has one instance and one device at a time.
struct Chain {
  VkInstance instance = VK_NULL_HANDLE;
  VkDevice device = VK_NULL_HANDLE;
  PFN_vkGetInstanceProcAddr instance_function = nullptr;
  PFN_vkGetDeviceProcAddr device_function = nullptr;
  PFN_vkGetPhysicalDeviceProperties2 properties = nullptr;
  PFN_vkGetPhysicalDeviceFeatures2 features = nullptr;
  PFN_vkGetPhysicalDeviceMemoryProperties2 memory = nullptr;
  PFN_vkGetPhysicalDeviceQueueFamilyProperties queue_families = nullptr;
  std::atomic<long> submissions = 0;
  std::mutex mutex;
  std::set<VkShaderModule> modules_with_subgroups;
};

/// Vulkan gives a layer's functions no place of their own to keep this.
Chain& chain() {
  static Chain state;
  return state;
}

#define NEXT(name) reinterpret_cast<PFN_##name>(chain().device_function(chain().device, #name))

std::string_view variable(const char* name) {
  const char* value = std::getenv(name);
  return value == nullptr ? "" : value;
}

bool drops(std::string_view what) {
  return variable("GPUPRIM_LAYER_DROP").find(what) != std::string_view::npos &&
         chain().submissions >= std::atol(std::string(variable("GPUPRIM_LAYER_AFTER")).c_str());
}

const Pretence* pretence() { return pretence_named(variable("GPUPRIM_LAYER_DEVICE")); }

/// Finds this layer's link in the loader's chain, and moves the chain on to the next layer.
template <class Info>
auto* take_link(const void* next, VkStructureType type) {
  const auto* info = static_cast<const Info*>(next);
  while (info->sType != type || info->function != VK_LAYER_LINK_INFO)
    info = static_cast<const Info*>(info->pNext);
  auto* link = info->u.pLayerInfo;
  const_cast<Info*>(info)->u.pLayerInfo = link->pNext;
  return link;
}

VKAPI_ATTR VkResult VKAPI_CALL create_instance(const VkInstanceCreateInfo* info,
                                               const VkAllocationCallbacks* allocator,
                                               VkInstance* instance) {
  const auto* link = take_link<VkLayerInstanceCreateInfo>(
      info->pNext, VK_STRUCTURE_TYPE_LOADER_INSTANCE_CREATE_INFO);
  chain().instance_function = link->pfnNextGetInstanceProcAddr;
  const VkResult result = reinterpret_cast<PFN_vkCreateInstance>(
      chain().instance_function(VK_NULL_HANDLE, "vkCreateInstance"))(info, allocator, instance);
  if (result != VK_SUCCESS) return result;
  chain().instance = *instance;
  const auto find = [&]<class Function>(Function& function, const char* name) {
    function = reinterpret_cast<Function>(chain().instance_function(*instance, name));
  };
  find(chain().properties, "vkGetPhysicalDeviceProperties2");
  find(chain().features, "vkGetPhysicalDeviceFeatures2");
  find(chain().memory, "vkGetPhysicalDeviceMemoryProperties2");
  find(chain().queue_families, "vkGetPhysicalDeviceQueueFamilyProperties");
  return result;
}

VKAPI_ATTR VkResult VKAPI_CALL create_device(VkPhysicalDevice gpu, const VkDeviceCreateInfo* info,
                                             const VkAllocationCallbacks* allocator,
                                             VkDevice* device) {
  const auto* link =
      take_link<VkLayerDeviceCreateInfo>(info->pNext, VK_STRUCTURE_TYPE_LOADER_DEVICE_CREATE_INFO);
  chain().device_function = link->pfnNextGetDeviceProcAddr;
  const VkResult result = reinterpret_cast<PFN_vkCreateDevice>(link->pfnNextGetInstanceProcAddr(
      chain().instance, "vkCreateDevice"))(gpu, info, allocator, device);
  chain().device = *device;
  return result;
}

VKAPI_ATTR VkResult VKAPI_CALL submit(VkQueue queue, uint32_t count, const VkSubmitInfo* batches,
                                      VkFence fence) {
  ++chain().submissions;
  if (!variable("GPUPRIM_LAYER_LOG").empty()) static_cast<void>(std::fputs("submission\n", stderr));
  return NEXT(vkQueueSubmit)(queue, count, batches, fence);
}

VKAPI_ATTR void VKAPI_CALL dispatch(VkCommandBuffer commands, uint32_t x, uint32_t y, uint32_t z) {
  if (!drops("dispatches")) NEXT(vkCmdDispatch)(commands, x, y, z);
}

VKAPI_ATTR void VKAPI_CALL dispatch_indirect(VkCommandBuffer commands, VkBuffer buffer,
                                             VkDeviceSize offset) {
  if (!drops("dispatches")) NEXT(vkCmdDispatchIndirect)(commands, buffer, offset);
}

VKAPI_ATTR void VKAPI_CALL copy_buffer(VkCommandBuffer commands, VkBuffer from, VkBuffer to,
                                       uint32_t count, const VkBufferCopy* regions) {
  if (!drops("transfers")) NEXT(vkCmdCopyBuffer)(commands, from, to, count, regions);
}

VKAPI_ATTR void VKAPI_CALL fill_buffer(VkCommandBuffer commands, VkBuffer buffer,
                                       VkDeviceSize offset, VkDeviceSize size, uint32_t word) {
  if (!drops("transfers")) NEXT(vkCmdFillBuffer)(commands, buffer, offset, size, word);
}

VKAPI_ATTR VkResult VKAPI_CALL query_results(VkDevice device, VkQueryPool pool, uint32_t first,
                                             uint32_t count, size_t size, void* data,
                                             VkDeviceSize stride, VkQueryResultFlags flags) {
  const VkResult result =
      NEXT(vkGetQueryPoolResults)(device, pool, first, count, size, data, stride, flags);
  if (drops("timestamps")) std::memset(data, 0, size);
  if (pretence() != nullptr && (flags & VK_QUERY_RESULT_64_BIT) != 0) {
    for (size_t index = 0; index < size / 8; ++index)
      static_cast<uint64_t*>(data)[index] &= ~0ULL >> (64 - pretence()->timestamp_bits);
  }
  return result;
}

VKAPI_ATTR void VKAPI_CALL properties2(VkPhysicalDevice gpu, VkPhysicalDeviceProperties2* all) {
  chain().properties(gpu, all);
  if (pretence() != nullptr) pretence()->rewrite(*all, !variable("GPUPRIM_LAYER_AS_GPU").empty());
}

VKAPI_ATTR void VKAPI_CALL properties(VkPhysicalDevice gpu, VkPhysicalDeviceProperties* basic) {
  VkPhysicalDeviceProperties2 all{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2};
  properties2(gpu, &all);
  *basic = all.properties;
}

VKAPI_ATTR void VKAPI_CALL features2(VkPhysicalDevice gpu, VkPhysicalDeviceFeatures2* all) {
  chain().features(gpu, all);
  if (pretence() != nullptr) pretence()->rewrite(*all);
}

VKAPI_ATTR void VKAPI_CALL memory2(VkPhysicalDevice gpu, VkPhysicalDeviceMemoryProperties2* all) {
  chain().memory(gpu, all);
  if (pretence() != nullptr) all->memoryProperties.memoryHeaps[0].size = pretence()->heap_bytes;
}

VKAPI_ATTR void VKAPI_CALL memory(VkPhysicalDevice gpu, VkPhysicalDeviceMemoryProperties* basic) {
  VkPhysicalDeviceMemoryProperties2 all{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MEMORY_PROPERTIES_2};
  memory2(gpu, &all);
  *basic = all.memoryProperties;
}

VKAPI_ATTR void VKAPI_CALL queue_families(VkPhysicalDevice gpu, uint32_t* count,
                                          VkQueueFamilyProperties* families) {
  chain().queue_families(gpu, count, families);
  for (uint32_t index = 0; pretence() != nullptr && families != nullptr && index < *count; ++index)
    families[index].timestampValidBits = pretence()->timestamp_bits;
}

VKAPI_ATTR VkResult VKAPI_CALL create_module(VkDevice device, const VkShaderModuleCreateInfo* info,
                                             const VkAllocationCallbacks* allocator,
                                             VkShaderModule* module) {
  const VkResult result = NEXT(vkCreateShaderModule)(device, info, allocator, module);
  const std::scoped_lock lock(chain().mutex);
  chain().modules_with_subgroups.erase(*module);
  if (adds_within_subgroups({info->pCode, info->codeSize / 4}))
    chain().modules_with_subgroups.insert(*module);
  return result;
}

/// The driver cannot really run half-filled subgroups, so a pipeline that could get them is
/// refused.
VKAPI_ATTR VkResult VKAPI_CALL create_pipelines(VkDevice device, VkPipelineCache cache,
                                                uint32_t count,
                                                const VkComputePipelineCreateInfo* infos,
                                                const VkAllocationCallbacks* allocator,
                                                VkPipeline* pipelines) {
  if (pretence() != nullptr && pretence()->half_fills_subgroups) {
    const std::scoped_lock lock(chain().mutex);
    for (const VkComputePipelineCreateInfo& info : std::span(infos, count)) {
      if (chain().modules_with_subgroups.contains(info.stage.module) &&
          (info.stage.flags & VK_PIPELINE_SHADER_STAGE_CREATE_REQUIRE_FULL_SUBGROUPS_BIT) == 0)
        return VK_ERROR_INITIALIZATION_FAILED;
    }
  }
  return NEXT(vkCreateComputePipelines)(device, cache, count, infos, allocator, pipelines);
}

VKAPI_ATTR PFN_vkVoidFunction VKAPI_CALL device_function(VkDevice device, const char* name);
VKAPI_ATTR PFN_vkVoidFunction VKAPI_CALL instance_function(VkInstance instance, const char* name);

PFN_vkVoidFunction own_function(std::string_view name) {
  const auto any = [](auto* function) { return reinterpret_cast<PFN_vkVoidFunction>(function); };
  if (name == "vkGetInstanceProcAddr") return any(instance_function);
  if (name == "vkGetDeviceProcAddr") return any(device_function);
  if (name == "vkCreateInstance") return any(create_instance);
  if (name == "vkCreateDevice") return any(create_device);
  if (name == "vkGetPhysicalDeviceProperties") return any(properties);
  if (name == "vkGetPhysicalDeviceProperties2") return any(properties2);
  if (name == "vkGetPhysicalDeviceFeatures2") return any(features2);
  if (name == "vkGetPhysicalDeviceMemoryProperties") return any(memory);
  if (name == "vkGetPhysicalDeviceMemoryProperties2") return any(memory2);
  if (name == "vkGetPhysicalDeviceQueueFamilyProperties") return any(queue_families);
  if (name == "vkCreateShaderModule") return any(create_module);
  if (name == "vkCreateComputePipelines") return any(create_pipelines);
  if (name == "vkQueueSubmit") return any(submit);
  if (name == "vkCmdDispatch") return any(dispatch);
  if (name == "vkCmdDispatchIndirect") return any(dispatch_indirect);
  if (name == "vkCmdCopyBuffer") return any(copy_buffer);
  if (name == "vkCmdFillBuffer") return any(fill_buffer);
  if (name == "vkGetQueryPoolResults") return any(query_results);
  return nullptr;
}

VKAPI_ATTR PFN_vkVoidFunction VKAPI_CALL device_function(VkDevice device, const char* name) {
  const PFN_vkVoidFunction own = own_function(name);
  return own != nullptr ? own : chain().device_function(device, name);
}

VKAPI_ATTR PFN_vkVoidFunction VKAPI_CALL instance_function(VkInstance instance, const char* name) {
  const PFN_vkVoidFunction own = own_function(name);
  return own != nullptr ? own : chain().instance_function(instance, name);
}

}  // namespace

extern "C" VKAPI_ATTR VkResult VKAPI_CALL
vkNegotiateLoaderLayerInterfaceVersion(VkNegotiateLayerInterface* pVersionStruct) {
  pVersionStruct->loaderLayerInterfaceVersion = 2;
  pVersionStruct->pfnGetInstanceProcAddr = instance_function;
  pVersionStruct->pfnGetDeviceProcAddr = device_function;
  pVersionStruct->pfnGetPhysicalDeviceProcAddr = nullptr;
  return VK_SUCCESS;
}
