// A Vulkan layer that makes a working driver misbehave, as the environment says:
//
//   GPUPRIM_LAYER_DROP   any of the words dispatches, transfers and timestamps
//   GPUPRIM_LAYER_AFTER  the submissions that go well first; by default none
#include <vulkan/vk_layer.h>

#include <atomic>
#include <cstdlib>
#include <cstring>
#include <string_view>

namespace {

/// A process has one instance and one device at a time.
struct Chain {
  VkInstance instance = VK_NULL_HANDLE;
  VkDevice device = VK_NULL_HANDLE;
  PFN_vkGetInstanceProcAddr instance_function = nullptr;
  PFN_vkGetDeviceProcAddr device_function = nullptr;
  std::atomic<long> submissions = 0;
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
         chain().submissions >= std::atol(variable("GPUPRIM_LAYER_AFTER").data());
}

/// Finds this layer's link in the loader's chain, and moves the chain on to the next layer.
template <class Info>
auto* take_link(const void* next, VkStructureType type) {
  auto* info = static_cast<Info*>(const_cast<void*>(next));
  while (info->sType != type || info->function != VK_LAYER_LINK_INFO)
    info = static_cast<Info*>(const_cast<void*>(info->pNext));
  auto* link = info->u.pLayerInfo;
  info->u.pLayerInfo = link->pNext;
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
  chain().instance = *instance;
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
  return result;
}

VKAPI_ATTR PFN_vkVoidFunction VKAPI_CALL device_function(VkDevice device, const char* name);
VKAPI_ATTR PFN_vkVoidFunction VKAPI_CALL instance_function(VkInstance instance, const char* name);

PFN_vkVoidFunction own_function(std::string_view name) {
  const auto any = [](auto* function) { return reinterpret_cast<PFN_vkVoidFunction>(function); };
  if (name == "vkGetInstanceProcAddr") return any(instance_function);
  if (name == "vkGetDeviceProcAddr") return any(device_function);
  if (name == "vkCreateInstance") return any(create_instance);
  if (name == "vkCreateDevice") return any(create_device);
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
