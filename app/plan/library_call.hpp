#pragma once

// The CUDA sources include this, and take minutes to compile, so it stays small.

#include <cstddef>
#include <functional>

namespace gpuprim {

/// The operands of one call into a library such as CUB.
struct LibraryCall {
  /// The device address of one of the Plan's buffers, by its name. Null if there is none.
  std::function<void*(const char*)> find = [](const char* /*name*/) { return nullptr; };
  /// The valid items.
  int count = 0;
  /// With no `scratch`, the call runs nothing and only sets `scratch_bytes`.
  void* scratch = nullptr;
  std::size_t scratch_bytes = 0;
  void* stream = nullptr;
  /// Set by a call that may overwrite its inputs, if that is where its result ends up.
  bool ended_in_input = false;
  /// Set by a call that waits for the device, and so cannot be recorded in a graph.
  bool waits_for_device = false;
  /// Set by a call that this version of the library lacks: the reason to skip it.
  const char* obstacle = nullptr;

  template <class T>
  T* buffer(const char* name) const {
    return static_cast<T*>(find(name));
  }
};

/// Enqueues the call, and returns the library's error code.
using LibraryFunction = std::function<int(LibraryCall&)>;

/// What a dry run tells of a call.
struct LibraryNeeds {
  std::size_t scratch_bytes = 0;
  bool ends_in_input = false;
  bool waits_for_device = false;
  const char* obstacle = nullptr;
};

}  // namespace gpuprim
