/* Creates the kernels of k.h on a GPU that its arguments describe, with no driver behind it:
 *   VENDOR DEVICE LANES [cpu | no-int64 | no-pinned-pipelines | VARIANT]
 * It prints the variant and its place in the header, and writes the SPIR-V that it got to got.bin. */
#define VK_NO_PROTOTYPES
#include <stdio.h>

#include "k.h"

static uint32_t vendor, model, lanes;
static const char* quirk = "";
static FILE* got;

static int has_quirk(const char* name) { return strcmp(quirk, name) == 0; }

static void properties(VkPhysicalDevice gpu, VkPhysicalDeviceProperties* all) {
  (void)gpu;
  memset(&all->limits, 0x7F, sizeof(all->limits));
  all->apiVersion = VK_MAKE_VERSION(1, 3, 0);
  all->vendorID = vendor;
  all->deviceID = model;
  all->deviceType = has_quirk("cpu") ? VK_PHYSICAL_DEVICE_TYPE_CPU : VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU;
}

static void properties2(VkPhysicalDevice gpu, k_impl_properties* all) {
  properties(gpu, &all->core.properties);
  all->subgroup.subgroupSize = all->size_control.minSubgroupSize = all->size_control.maxSubgroupSize = lanes;
  all->subgroup.supportedOperations = all->size_control.requiredSubgroupSizeStages = ~0u;
  all->size_control.maxComputeWorkgroupSubgroups = 1024;
}

static void features2(VkPhysicalDevice gpu, VkPhysicalDeviceFeatures2* all) {
  (void)gpu;
  all->features.shaderInt64 = !has_quirk("no-int64");
  for (VkBaseOutStructure* each = all->pNext; each; each = each->pNext) {
    const size_t bytes = each->sType == VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES
                             ? sizeof(VkPhysicalDeviceVulkan12Features) - sizeof(*each)
                             : sizeof(VkBool32);
    memset(each + 1, 1, bytes);
  }
}

static VkResult extensions(VkPhysicalDevice gpu, const char* layer, uint32_t* count, VkExtensionProperties* all) {
  (void)gpu, (void)layer;
  *count = 1;
  if (all) strcpy(all->extensionName, "VK_KHR_shader_subgroup_uniform_control_flow");
  return VK_SUCCESS;
}

static VkResult create_module(VkDevice device, const VkShaderModuleCreateInfo* info) {
  (void)device;
  fwrite(info->pCode, 1, info->codeSize, got);
  return VK_SUCCESS;
}

static VkResult create_pipeline(VkDevice device, VkPipelineCache cache, uint32_t count,
                                const VkComputePipelineCreateInfo* info) {
  (void)device, (void)cache, (void)count;
  return has_quirk("no-pinned-pipelines") && info->stage.pNext ? VK_ERROR_UNKNOWN : VK_SUCCESS;
}

static VkResult succeed(void) { return VK_SUCCESS; }

static PFN_vkVoidFunction find(VkInstance instance, const char* name) {
  (void)instance;
#define GIVE(wanted, function) \
  if (strcmp(name, "vk" wanted) == 0) return (PFN_vkVoidFunction)function
  GIVE("GetDeviceProcAddr", find);
  GIVE("GetPhysicalDeviceProperties", properties);
  GIVE("GetPhysicalDeviceProperties2", properties2);
  GIVE("GetPhysicalDeviceFeatures2", features2);
  GIVE("EnumerateDeviceExtensionProperties", extensions);
  GIVE("CreateShaderModule", create_module);
  GIVE("CreateComputePipelines", create_pipeline);
  return (PFN_vkVoidFunction)succeed;
}

int main(int argc, char** argv) {
  vendor = (uint32_t)strtoul(argv[1], NULL, 0);
  model = (uint32_t)strtoul(argv[2], NULL, 0);
  lanes = (uint32_t)strtoul(argv[3], NULL, 0);
  if (argc > 4) quirk = argv[4];
  got = fopen("got.bin", "wb");
  k_kernels kernels;
  const k_create_info info = {.get_instance_proc_addr = find, .device = (VkDevice)(void*)&kernels};
  const int is_named = argc > 4 && !has_quirk("cpu") && strncmp(quirk, "no-", 3) != 0;
  const char* problem = k_create_variant(&kernels, &info, is_named ? quirk : NULL);
  if (problem) {
    puts(problem);
  } else {
    printf("%s %d\n", k_variant(&kernels), (int)(kernels.variant - k_impl_variants));
  }
  k_destroy(&kernels);
  return fclose(got);
}
