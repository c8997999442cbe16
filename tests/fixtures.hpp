#pragma once

#include <doctest/doctest.h>

#include <ostream>
#include <string>
#include <vector>

#include "data/array.hpp"
#include "data/errors.hpp"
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
          .type = "discrete",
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

template <class T>
Array array_of(ElementType type, const std::vector<T>& items) {
  Array array(type, items.size());
  std::ranges::copy(items, array.items<T>().begin());
  return array;
}

template <class T>
std::vector<T> vector_of(const Array& array) {
  return {array.items<T>().begin(), array.items<T>().end()};
}

/// Checks that `function` throws `Exception`, and that its message holds `part`.
template <class Exception = InputError, class Function>
void check_refused(const Function& function, const std::string& part) {
  std::string message = "(nothing was thrown)";
  try {
    function();
  } catch (const Exception& error) {
    message = error.what();
  }
  CHECK_MESSAGE(message.find(part) != std::string::npos, message);
}

}  // namespace gpuprim::test
