// The Vulkan layer of `gpuprim capture`: its link into the loader's chain, and the calls that it
// watches. It only records. All judgement is gpuprim's, in app/capture.
#include <vulkan/vk_layer.h>

#include <functional>
#include <mutex>

#include "observers.hpp"

namespace gpuprim::recorder {
namespace {

struct Instance {
  VkInstance handle;
  PFN_vkGetInstanceProcAddr find;
};

/// By the loader's dispatch table, which an instance or a device shares with its children.
struct Process {
  std::mutex mutex;
  std::map<void*, Instance> instances;
  std::map<void*, Device> devices;
};

/// It is never destroyed, since a program may use Vulkan while it exits.
Process& process() {
  static Process& state = *new Process;  // NOLINT(*-avoid-non-const-global-variables)
  return state;
}

void* key_of(void* handle) { return *static_cast<void**>(handle); }

template <std::size_t size>
struct Name {
  constexpr Name(const char (&literal)[size]) { std::copy_n(literal, size, text.begin()); }
  std::array<char, size> text{};
};

/// An observer may take all of the arguments or none. That of a command is told only of those that
/// go into a Recording.
template <auto observer, class Handle, class... Arguments>
void tell(Device& device, [[maybe_unused]] Handle handle, [[maybe_unused]] Arguments... arguments) {
  const auto call = [&](auto& subject) {
    if constexpr (std::is_invocable_v<decltype(observer), decltype(subject), Arguments...>) {
      std::invoke(observer, subject, arguments...);
    } else {
      std::invoke(observer, subject);
    }
  };
  if constexpr (std::is_null_pointer_v<decltype(observer)>) {
    return;
  } else if constexpr (!std::is_same_v<Handle, VkCommandBuffer>) {
    call(device);
  } else if (Recording* recording = device.recording(handle)) {
    call(*recording);
  }
}

template <class Function, Name name, auto before, auto after>
struct Hook;

/// The lock is not held while the driver works, which may be for as long as the GPU does.
template <class Result, class Handle, class... Arguments, Name name, auto before, auto after>
struct Hook<Result(VKAPI_PTR*)(Handle, Arguments...), name, before, after> {
  static VKAPI_ATTR Result VKAPI_CALL call(Handle handle, Arguments... arguments) {
    std::unique_lock lock(process().mutex);
    Device& device = process().devices.at(key_of(handle));
    const auto next = reinterpret_cast<decltype(&call)>(device.next(name.text.data()));
    tell<before>(device, handle, arguments...);
    lock.unlock();
    if constexpr (std::is_void_v<Result>) {
      next(handle, arguments...);
      lock.lock();
      tell<after>(device, handle, arguments...);
    } else {
      const Result result = next(handle, arguments...);
      lock.lock();
      if (result >= 0) tell<after>(device, handle, arguments...);
      return result;
    }
  }
};

/// Buffers become sources of copies.
VKAPI_ATTR VkResult VKAPI_CALL create_buffer(VkDevice handle, const VkBufferCreateInfo* info,
                                             Allocator allocator, VkBuffer* buffer) {
  struct Usage2 {
    VkBaseInStructure base;
    std::uint64_t usage;
  };
  constexpr int usage2_type = 1000470006;
  VkBufferCreateInfo readable = *info;
  readable.usage |= VK_BUFFER_USAGE_TRANSFER_SRC_BIT;
  // Vulkan 1.4's wider flags take the place of those. The chain is the program's, and is put back.
  auto* wide = const_cast<Usage2*>(in_chain<Usage2>(info->pNext, usage2_type));
  const bool lacks = wide != nullptr && (wide->usage & VK_BUFFER_USAGE_TRANSFER_SRC_BIT) == 0;
  if (lacks) wide->usage ^= VK_BUFFER_USAGE_TRANSFER_SRC_BIT;
  const VkResult result = Hook<PFN_vkCreateBuffer, "vkCreateBuffer", nullptr, on_buffer>::call(
      handle, &readable, allocator, buffer);
  if (lacks) wide->usage ^= VK_BUFFER_USAGE_TRANSFER_SRC_BIT;
  return result;
}

template <Name name>
VKAPI_ATTR VkDeviceAddress VKAPI_CALL address_of(VkDevice handle,
                                                 const VkBufferDeviceAddressInfo* info) {
  const std::scoped_lock lock(process().mutex);
  Device& device = process().devices.at(key_of(handle));
  const VkDeviceAddress address =
      reinterpret_cast<PFN_vkGetBufferDeviceAddress>(device.next(name.text.data()))(handle, info);
  device.objects.addresses[address] = device.objects.bound(info->buffer);
  return address;
}

VKAPI_ATTR VkResult VKAPI_CALL begin_commands(VkCommandBuffer commands,
                                              const VkCommandBufferBeginInfo* info) {
  const std::scoped_lock lock(process().mutex);
  Device& device = process().devices.at(key_of(commands));
  const VkResult result = NEXT(device, vkBeginCommandBuffer)(commands, info);
  device.begin(commands);
  return result;
}

VKAPI_ATTR void VKAPI_CALL destroy_device(VkDevice handle, Allocator allocator) {
  if (handle == VK_NULL_HANDLE) return;
  const std::scoped_lock lock(process().mutex);
  Device& device = process().devices.at(key_of(handle));
  const auto destroy = NEXT(device, vkDestroyDevice);
  device.collect();
  process().devices.erase(key_of(handle));
  destroy(handle, allocator);
}

template <class Function>
PFN_vkVoidFunction untyped(Function* function) {
  return reinterpret_cast<PFN_vkVoidFunction>(function);
}

template <class... Arguments>
using Command = void(VKAPI_PTR*)(VkCommandBuffer, Arguments...);

// clang-format off
#define NAMED(name, type, before, after) {name, untyped(Hook<type, name, before, after>::call)}
#define BEFORE(name, observer) NAMED(#name, PFN_##name, observer, nullptr)
#define AFTER(name, observer) NAMED(#name, PFN_##name, nullptr, observer)
#define DISPATCH(name, observer) NAMED(#name, PFN_##name, observer, &Recording::finish_dispatch)
#define WITH_KHR(WHEN, name, observer) WHEN(name, observer), WHEN(name##KHR, observer)
#define NEWER(name, type, observer) \
  NAMED(name, type, observer, nullptr), NAMED(name "KHR", type, observer, nullptr)

PFN_vkVoidFunction hook_named(std::string_view name) {
  using BindShaders = Command<std::uint32_t, const VkShaderStageFlagBits*, const void*>;
  static const auto& hooks = *new std::map<std::string_view, PFN_vkVoidFunction>{
      {"vkDestroyDevice", untyped(destroy_device)},
      {"vkCreateBuffer", untyped(create_buffer)},
      {"vkGetBufferDeviceAddress", untyped(address_of<"vkGetBufferDeviceAddress">)},
      {"vkGetBufferDeviceAddressKHR", untyped(address_of<"vkGetBufferDeviceAddressKHR">)},
      {"vkGetBufferDeviceAddressEXT", untyped(address_of<"vkGetBufferDeviceAddressEXT">)},
      BEFORE(vkDestroyBuffer, on_buffer_gone),
      BEFORE(vkFreeMemory, on_memory_gone),
      AFTER(vkBindBufferMemory, on_bind),
      WITH_KHR(AFTER, vkBindBufferMemory2, on_binds),

      AFTER(vkCreateShaderModule, on_module),
      BEFORE(vkDestroyShaderModule, on_module_gone),
      AFTER(vkCreateComputePipelines, on_pipelines),
      BEFORE(vkDestroyPipeline, on_pipeline_gone),
      AFTER(vkCreateDescriptorSetLayout, on_set_layout),
      AFTER(vkCreatePipelineLayout, on_pipeline_layout),
      AFTER(vkAllocateDescriptorSets, on_sets),
      BEFORE(vkUpdateDescriptorSets, on_set_updates),
      WITH_KHR(AFTER, vkCreateDescriptorUpdateTemplate, on_template),
      WITH_KHR(BEFORE, vkUpdateDescriptorSetWithTemplate, on_template_update),

      AFTER(vkAllocateCommandBuffers, on_command_buffers),
      BEFORE(vkFreeCommandBuffers, on_command_buffers_gone),
      AFTER(vkResetCommandPool, on_pool_reset),
      BEFORE(vkDestroyCommandPool, on_pool_gone),
      {"vkBeginCommandBuffer", untyped(begin_commands)},
      BEFORE(vkEndCommandBuffer, &Recording::end),
      BEFORE(vkCmdExecuteCommands, on_execute),

      BEFORE(vkCmdBindPipeline, on_bind_pipeline),
      NAMED("vkCmdBindShadersEXT", BindShaders, on_bind_shaders, nullptr),
      BEFORE(vkCmdBindDescriptorSets, on_bind_sets),
      NEWER("vkCmdBindDescriptorSets2", Command<const BindSetsInfo*>, on_bind_sets2),
      BEFORE(vkCmdBindDescriptorBuffersEXT, &Recording::unbind_sets),
      NEWER("vkCmdPushDescriptorSet", PFN_vkCmdPushDescriptorSetKHR, on_push_set),
      NEWER("vkCmdPushDescriptorSet2", Command<const PushSetInfo*>, on_push_set2),
      NEWER("vkCmdPushDescriptorSetWithTemplate", PFN_vkCmdPushDescriptorSetWithTemplateKHR, on_push_template),
      NEWER("vkCmdPushDescriptorSetWithTemplate2", Command<const PushTemplateInfo*>, on_push_template2),
      BEFORE(vkCmdPushConstants, on_push_constants),
      NEWER("vkCmdPushConstants2", Command<const PushConstantsInfo*>, on_push_constants2),

      DISPATCH(vkCmdDispatch, on_dispatch),
      WITH_KHR(DISPATCH, vkCmdDispatchBase, on_dispatch_base),
      DISPATCH(vkCmdDispatchIndirect, &Recording::dispatch_indirect),
      BEFORE(vkCmdFillBuffer, &Recording::fill),
      BEFORE(vkCmdUpdateBuffer, &Recording::update),
      BEFORE(vkCmdCopyBuffer, on_copy),
      WITH_KHR(BEFORE, vkCmdCopyBuffer2, on_copy2),
      BEFORE(vkCmdPipelineBarrier, on_barrier),
      WITH_KHR(BEFORE, vkCmdPipelineBarrier2, on_barrier2),
      BEFORE(vkCmdWaitEvents, on_events),
      WITH_KHR(BEFORE, vkCmdWaitEvents2, on_events),

      BEFORE(vkCmdBeginRenderPass, &Recording::lose_track),
      WITH_KHR(BEFORE, vkCmdBeginRenderPass2, &Recording::lose_track),
      WITH_KHR(BEFORE, vkCmdBeginRendering, &Recording::lose_track),
      BEFORE(vkCmdCopyImageToBuffer, &Recording::lose_track),
      WITH_KHR(BEFORE, vkCmdCopyImageToBuffer2, &Recording::lose_track),
      BEFORE(vkCmdCopyQueryPoolResults, &Recording::lose_track),
      BEFORE(vkCmdTraceRaysKHR, &Recording::lose_track),
      BEFORE(vkCmdTraceRaysIndirectKHR, &Recording::lose_track),

      BEFORE(vkQueueSubmit, on_submit),
      WITH_KHR(BEFORE, vkQueueSubmit2, on_submit2),
      AFTER(vkQueueWaitIdle, &Device::collect),
      AFTER(vkDeviceWaitIdle, &Device::collect),
      AFTER(vkWaitForFences, &Device::collect),
      AFTER(vkGetFenceStatus, &Device::collect),
      AFTER(vkGetQueryPoolResults, &Device::collect),
      WITH_KHR(AFTER, vkWaitSemaphores, &Device::collect),
      WITH_KHR(AFTER, vkGetSemaphoreCounterValue, &Device::collect),
  };
  const auto found = hooks.find(name);
  return found == hooks.end() ? nullptr : found->second;
}
// clang-format on

/// The loader's entry for this layer in a chain of create infos.
template <class Info>
Info* link_in(const void* next, VkStructureType type) {
  const auto* info = in_chain<Info>(next, type);
  while (info->function != VK_LAYER_LINK_INFO) info = in_chain<Info>(info->pNext, type);
  return const_cast<Info*>(info);
}

VKAPI_ATTR VkResult VKAPI_CALL create_instance(const VkInstanceCreateInfo* info,
                                               Allocator allocator, VkInstance* instance) {
  auto* link = link_in<VkLayerInstanceCreateInfo>(info->pNext,
                                                  VK_STRUCTURE_TYPE_LOADER_INSTANCE_CREATE_INFO);
  const PFN_vkGetInstanceProcAddr find = link->u.pLayerInfo->pfnNextGetInstanceProcAddr;
  link->u.pLayerInfo = link->u.pLayerInfo->pNext;
  const VkResult result = reinterpret_cast<PFN_vkCreateInstance>(find(nullptr, "vkCreateInstance"))(
      info, allocator, instance);
  const std::scoped_lock lock(process().mutex);
  if (result == VK_SUCCESS) process().instances[key_of(*instance)] = {*instance, find};
  return result;
}

Instance instance_of(void* handle) {
  const std::scoped_lock lock(process().mutex);
  return process().instances.at(key_of(handle));
}

bool asks_for_robustness(const VkDeviceCreateInfo& info) {
  const auto* chained =
      in_chain<VkPhysicalDeviceFeatures2>(info.pNext, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2);
  const auto* features = chained != nullptr ? &chained->features : info.pEnabledFeatures;
  return features != nullptr && features->robustBufferAccess == VK_TRUE;
}

VKAPI_ATTR VkResult VKAPI_CALL create_device(VkPhysicalDevice gpu, const VkDeviceCreateInfo* info,
                                             Allocator allocator, VkDevice* device) {
  auto* link =
      link_in<VkLayerDeviceCreateInfo>(info->pNext, VK_STRUCTURE_TYPE_LOADER_DEVICE_CREATE_INFO);
  const VkLayerDeviceLink below = *link->u.pLayerInfo;
  link->u.pLayerInfo = below.pNext;
  const Instance instance = instance_of(gpu);
#define OF_INSTANCE(name) reinterpret_cast<PFN_##name>(instance.find(instance.handle, #name))
  const VkResult result = OF_INSTANCE(vkCreateDevice)(gpu, info, allocator, device);
  if (result != VK_SUCCESS) return result;
  VkPhysicalDeviceProperties about;
  VkPhysicalDeviceMemoryProperties memory;
  OF_INSTANCE(vkGetPhysicalDeviceProperties)(gpu, &about);
  OF_INSTANCE(vkGetPhysicalDeviceMemoryProperties)(gpu, &memory);
  const std::scoped_lock lock(process().mutex);
  process().devices.try_emplace(key_of(*device), *device, below.pfnNextGetDeviceProcAddr, memory,
                                TraceWriter(about.deviceName, asks_for_robustness(*info)));
  return result;
}

/// A function that the layers below lack stays missing.
VKAPI_ATTR PFN_vkVoidFunction VKAPI_CALL device_function(VkDevice handle, const char* name) {
  if (name == std::string_view("vkGetDeviceProcAddr")) return untyped(device_function);
  std::unique_lock lock(process().mutex);
  const PFN_vkGetDeviceProcAddr find = process().devices.at(key_of(handle)).find;
  lock.unlock();
  const PFN_vkVoidFunction next = find(handle, name);
  return next != nullptr && hook_named(name) != nullptr ? hook_named(name) : next;
}

VKAPI_ATTR PFN_vkVoidFunction VKAPI_CALL instance_function(VkInstance handle, const char* name) {
  const std::string_view wanted = name;
  if (wanted == "vkGetInstanceProcAddr") return untyped(instance_function);
  if (wanted == "vkGetDeviceProcAddr") return untyped(device_function);
  if (wanted == "vkCreateInstance") return untyped(create_instance);
  if (wanted == "vkCreateDevice") return untyped(create_device);
  return handle == VK_NULL_HANDLE ? nullptr : instance_of(handle).find(handle, name);
}

}  // namespace
}  // namespace gpuprim::recorder

extern "C" VKAPI_ATTR VkResult VKAPI_CALL
vkNegotiateLoaderLayerInterfaceVersion(VkNegotiateLayerInterface* pVersionStruct) {
  pVersionStruct->loaderLayerInterfaceVersion = 2;
  pVersionStruct->pfnGetInstanceProcAddr = gpuprim::recorder::instance_function;
  pVersionStruct->pfnGetDeviceProcAddr = gpuprim::recorder::device_function;
  pVersionStruct->pfnGetPhysicalDeviceProcAddr = nullptr;
  return VK_SUCCESS;
}
