#pragma once

#include <cstdint>
#include <memory>

namespace gpuprim {

/// Throws Unsupported unless `bytes` more fit. The system would otherwise grant the request and
/// kill the process once it used the memory.
void require_host_memory(std::uint64_t bytes);

/// Memory that is not initialised. Throws Unsupported if there is too little.
std::shared_ptr<void> allocate_host_memory(std::uint64_t bytes);

}  // namespace gpuprim
