#include "campaign/log.hpp"

#include <spdlog/logger.h>
#include <spdlog/sinks/stdout_color_sinks.h>

#include <condition_variable>
#include <mutex>
#include <thread>

#include "base/stopwatch.hpp"
#include "os/terminal.hpp"
#include "report/grid.hpp"

namespace gpuprim {
namespace {

constexpr const char* erase_line = "\r\x1b[K";

/// It ignores errors, since the terminal may have hung up.
void put(const std::string& text) { static_cast<void>(std::fputs(text.c_str(), stderr)); }

void log(spdlog::level::level_enum level, const std::string& label, const std::string& message) {
  if (terminal_width(stderr)) put(erase_line);
  spdlog::logger logger("gpuprim", std::make_shared<spdlog::sinks::stderr_color_sink_st>(
                                       wants_colour(stderr) ? spdlog::color_mode::always
                                                            : spdlog::color_mode::never));
  logger.set_pattern("%n: %^" + label + ":%$ %v");
  // Only the indented lines that quote a compiler stay lines of their own.
  constexpr std::string_view quoted_line = "\n  ";
  std::string text = on_one_line(message);
  for (std::size_t at = 0; (at = message.find(quoted_line, at)) != std::string::npos; ++at)
    text[at] = '\n';
  logger.log(level, text);
}

}  // namespace

void log_note(const std::string& message) { log(spdlog::level::info, "note", message); }
void log_warning(const std::string& message) { log(spdlog::level::warn, "warning", message); }
void log_error(const std::string& message) { log(spdlog::level::err, "error", message); }

struct ProgressBar::State {
  std::size_t total = 0;
  std::size_t done = 0;
  std::string activity;
  std::optional<std::size_t> width = terminal_width(stderr);
  Stopwatch stopwatch;
  std::mutex mutex;
  std::condition_variable_any wake;
  std::jthread ticker;

  void draw() const {
    if (!width || total == 0) return;
    constexpr std::size_t cells = 20;
    const std::string line =
        fmt::format("[{:-<{}}] {}/{} {:.0f}s {}", std::string(cells * done / total, '#'), cells,
                    done, total, stopwatch.seconds(), activity);
    put(erase_line + line.substr(0, *width - 1));
  }

  void tick_until(const std::stop_token& stop) {
    constexpr std::chrono::seconds interval(30);
    std::unique_lock lock(mutex);
    while (!wake.wait_for(lock, stop, interval, [&] { return stop.stop_requested(); })) {
      put(fmt::format("gpuprim: progress: {}/{} after {:.0f} s, now at {}\n", done, total,
                      stopwatch.seconds(), activity));
    }
  }
};

ProgressBar::ProgressBar(std::size_t total) : state_(std::make_unique<State>()) {
  state_->total = total;
  if (state_->width) return;
  state_->ticker = std::jthread(
      [state = state_.get()](const std::stop_token& stop) { state->tick_until(stop); });
}

ProgressBar::~ProgressBar() {
  if (state_->width) put(erase_line);
}

void ProgressBar::show(const std::string& activity) {
  const std::scoped_lock lock(state_->mutex);
  state_->activity = on_one_line(activity);
  state_->draw();
}

void ProgressBar::advance(std::size_t steps) {
  const std::scoped_lock lock(state_->mutex);
  state_->done = std::min(state_->done + steps, state_->total);
  state_->draw();
}

}  // namespace gpuprim
