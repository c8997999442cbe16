#pragma once

#include <memory>
#include <string>
#include <vector>

#include "backends/backend.hpp"
#include "plan/device.hpp"

namespace gpuprim {

struct VulkanOptions {
  bool validate = false;
  /// Whether an access past a bound range does no harm.
  bool is_robust = false;
  std::string kernel_dir;
  Params compilers;
  std::string queue;
};

/// Every device as its driver reports it; subgroups are not yet measured. Throws NoDevice if
/// there is none, and InputError if validation is wanted but not installed.
class Vulkan {
 public:
  explicit Vulkan(const VulkanOptions& options);

  const std::vector<Device>& devices() const { return devices_; }
  std::unique_ptr<Backend> open(const Device& device) const;

 private:
  VulkanOptions options_;
  std::shared_ptr<struct VulkanInstance> instance_;
  std::vector<Device> devices_;
};

}  // namespace gpuprim
