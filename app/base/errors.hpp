#pragma once

#include <fmt/core.h>

#include <stdexcept>
#include <string>
#include <utility>

namespace gpuprim {

/// An exception whose message is formatted like fmt::format. `Tag` tells the kinds apart.
template <class Tag>
class Error : public std::runtime_error {
 public:
  template <class... Args>
  explicit Error(fmt::format_string<Args...> format, Args&&... args)
      : std::runtime_error(fmt::format(format, std::forward<Args>(args)...)) {}
};

/// Bad usage or input: exit 2.
using InputError = Error<struct InputTag>;
/// No usable device: exit 3.
using NoDevice = Error<struct NoDeviceTag>;
/// This device cannot run the case, which is skipped.
using Unsupported = Error<struct UnsupportedTag>;
/// The case could not be completed, but the device still works.
using CaseError = Error<struct CaseTag>;

/// Runs `function`, and puts `place` in front of the message of any InputError.
template <class Function>
auto at_place(const std::string& place, const Function& function) {
  try {
    return function();
  } catch (const InputError& error) {
    throw InputError("{}: {}", place, error.what());
  }
}

}  // namespace gpuprim
