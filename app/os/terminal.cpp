#include "os/terminal.hpp"

#include <fnmatch.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <cstdlib>
#include <string_view>

namespace gpuprim {
namespace {

std::string_view variable(const char* name) {
  const char* value = std::getenv(name);
  return value == nullptr ? "" : value;
}

}  // namespace

std::optional<std::size_t> terminal_width(std::FILE* stream) {
  winsize size{};
  if (ioctl(fileno(stream), TIOCGWINSZ, &size) != 0 || variable("TERM") == "dumb") return {};
  return size.ws_col == 0 ? 80 : size.ws_col;
}

bool wants_colour(std::FILE* stream) {
  return terminal_width(stream).has_value() && variable("NO_COLOR").empty();
}

bool matches_glob(const std::string& glob, const std::string& text) {
  return fnmatch(glob.c_str(), text.c_str(), FNM_CASEFOLD) == 0;
}

}  // namespace gpuprim
