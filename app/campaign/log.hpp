#pragma once

#include <cstddef>
#include <memory>
#include <string>

// All of this goes to standard error.
namespace gpuprim {

void log_note(const std::string& message);
void log_warning(const std::string& message);
void log_error(const std::string& message);

/// On a terminal: one line that is redrawn, and erased at the end. Elsewhere, as in a CI log: a new
/// line every half minute. Several threads may use it.
class ProgressBar {
 public:
  explicit ProgressBar(std::size_t total);
  ProgressBar(const ProgressBar&) = delete;
  ProgressBar& operator=(const ProgressBar&) = delete;
  ~ProgressBar();

  void show(const std::string& activity);
  void advance(std::size_t steps = 1);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace gpuprim
