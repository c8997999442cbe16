#pragma once

// Cases, a device and files to test with. No test framework is needed here.

#include <unistd.h>

#include <filesystem>
#include <fstream>
#include <string>
#include <vector>

#include "base/errors.hpp"
#include "experiment/axes.hpp"
#include "experiment/expand.hpp"
#include "plan/device.hpp"

namespace gpuprim::test {

inline std::vector<Case> cases_of(const std::string& primitives, const Params& flags) {
  ExperimentSet set{.experiments = {{parse_primitives(primitives)}}};
  for (const auto& [name, list] : flags) {
    const Axis* axis = find_axis(name);
    set.overrides[name] = {
        axis != nullptr ? parse_axis_list(*axis, list) : parse_parameter_list(list), "--" + name};
  }
  return expand(set);
}

inline Case case_of(const std::string& primitive, const Params& flags) {
  return cases_of(primitive, flags).at(0);
}

/// A GPU with the smallest grid that Vulkan allows and the largest buffers that gpuprim uses.
inline Device modest_gpu() {
  return {.key = "0",
          .name = "modest",
          .type = "other",
          .subgroup = {32, 32, 32, 32, {32}, 32},
          .limits = {.max_workgroup = 1024,
                     .shared_bytes = 32768,
                     .max_groups = {65535, 65535, 65535},
                     .max_buffer_bytes = (1ULL << 32) - 8192,
                     .max_binding_bytes = 1ULL << 27,
                     .binding_alignment = 256,
                     .int64 = true,
                     .float64 = true,
                     .atomics64 = true}};
}

/// A process has one at a time.
class TemporaryFile {
 public:
  explicit TemporaryFile(const std::string& bytes) {
    std::ofstream(path_, std::ios::binary) << bytes;
  }
  TemporaryFile(const TemporaryFile&) = delete;
  TemporaryFile& operator=(const TemporaryFile&) = delete;
  ~TemporaryFile() { unlink(path_.c_str()); }

  const std::string& path() const { return path_; }

 private:
  std::string path_ =
      std::filesystem::temp_directory_path() / fmt::format("gpuprim-test-{}.json", getpid());
};

inline std::string npy_file(std::string_view dtype, std::string_view fortran_order,
                            std::string_view shape, std::string_view data) {
  const std::string header = fmt::format("{{'descr': '{}', 'fortran_order': {}, 'shape': {}, }}\n",
                                         dtype, fortran_order, shape);
  return fmt::format("\x93NUMPY\x01{0}{1}{0}{2}{3}", '\0', static_cast<char>(header.size()), header,
                     data);
}

}  // namespace gpuprim::test
