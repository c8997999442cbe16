#include "cli/log.hpp"

#include <spdlog/logger.h>
#include <spdlog/sinks/stdout_color_sinks.h>

#include "os/terminal.hpp"
#include "report/grid.hpp"

namespace gpuprim {
namespace {

constexpr const char* erase_line = "\r\x1b[K";

void log(spdlog::level::level_enum level, const std::string& label, const std::string& message) {
  if (terminal_width(stderr)) fmt::print(stderr, erase_line);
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

ProgressBar::ProgressBar(std::size_t total) : total_(total), width_(terminal_width(stderr)) {}

ProgressBar::~ProgressBar() {
  if (width_) static_cast<void>(std::fputs(erase_line, stderr));
}

void ProgressBar::show(const std::string& activity) {
  activity_ = on_one_line(activity);
  if (!width_ || total_ == 0) return;
  constexpr std::size_t cells = 20;
  const std::string line = fmt::format("[{:-<{}}] {}/{} {:.0f}s {}",
                                       std::string(cells * std::min(done_, total_) / total_, '#'),
                                       cells, done_, total_, stopwatch_.seconds(), activity_);
  fmt::print(stderr, "{}{}", erase_line, line.substr(0, *width_ - 1));
}

void ProgressBar::advance(std::size_t steps) {
  done_ += steps;
  show(activity_);
}

}  // namespace gpuprim
