#pragma once

#include <cstddef>
#include <optional>
#include <string>

#include "base/stopwatch.hpp"

// All of this goes to standard error.
namespace gpuprim {

void log_note(const std::string& message);
void log_warning(const std::string& message);
void log_error(const std::string& message);

/// One line that is redrawn on a terminal, and erased at the end. Elsewhere it writes nothing.
class ProgressBar {
 public:
  explicit ProgressBar(std::size_t total);
  ProgressBar(const ProgressBar&) = delete;
  ProgressBar& operator=(const ProgressBar&) = delete;
  ~ProgressBar();

  void show(const std::string& activity);
  void advance(std::size_t steps = 1);

 private:
  std::size_t total_;
  std::size_t done_ = 0;
  std::string activity_;
  std::optional<std::size_t> width_;
  Stopwatch stopwatch_;
};

}  // namespace gpuprim
