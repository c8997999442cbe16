#pragma once

namespace gpuprim {

/// The hidden command that starts a worker.
inline constexpr const char* worker_command = "worker";

/// Answers requests until the parent closes the channel. Only this process opens a device.
int serve_as_worker();

}  // namespace gpuprim
