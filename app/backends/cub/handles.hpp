#pragma once

// Owners for CUDA's handles.

#include <cuda_runtime_api.h>

#include <memory>
#include <type_traits>

#include "backends/backend.hpp"

namespace gpuprim::cuda {

/// Throws DeviceLost, since a CUDA error stays with its context.
inline void require_success(cudaError_t error) {
  if (error != cudaSuccess) throw DeviceLost("CUDA: {}", cudaGetErrorString(error));
}

template <auto destroy>
struct Destroy {
  void operator()(auto* handle) const { destroy(handle); }
};
template <class Handle, auto destroy>
using Owned = std::unique_ptr<std::remove_pointer_t<Handle>, Destroy<destroy>>;

using Stream = Owned<cudaStream_t, cudaStreamDestroy>;
using Event = Owned<cudaEvent_t, cudaEventDestroy>;
using Graph = Owned<cudaGraph_t, cudaGraphDestroy>;
using RunnableGraph = Owned<cudaGraphExec_t, cudaGraphExecDestroy>;
using HostMemory = Owned<void*, cudaFreeHost>;
using DeviceMemory = Owned<void*, cudaFree>;

/// Owns the handle that `create` writes through its argument.
template <class Owner, class Create>
Owner make(const Create& create) {
  typename Owner::pointer handle = nullptr;
  require_success(create(&handle));
  return Owner(handle);
}

/// What `enqueue` puts on the stream, as a graph. None of it runs.
template <class Enqueue>
Graph capture(cudaStream_t stream, const Enqueue& enqueue) {
  require_success(cudaStreamBeginCapture(stream, cudaStreamCaptureModeRelaxed));
  enqueue();
  return make<Graph>([&](cudaGraph_t* made) { return cudaStreamEndCapture(stream, made); });
}

}  // namespace gpuprim::cuda
