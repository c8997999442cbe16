#include "os/process.hpp"

#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <sys/prctl.h>
#include <sys/utsname.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <iostream>
#include <optional>
#include <system_error>
#include <utility>

#include "base/errors.hpp"
#include "base/text.hpp"

namespace gpuprim {
namespace {

void mask_signals(int how, std::initializer_list<int> signals) {
  sigset_t set;
  sigemptyset(&set);
  for (const int signal : signals) sigaddset(&set, signal);
  pthread_sigmask(how, &set, nullptr);
}

}  // namespace

/// Other children must not inherit it, or this child's end would go unnoticed.
class Pipe {
 public:
  Pipe() {
    if (pipe2(ends_.data(), O_CLOEXEC) != 0)
      throw std::system_error(errno, std::generic_category());
  }
  Pipe(const Pipe&) = delete;
  Pipe& operator=(const Pipe&) = delete;
  ~Pipe() {
    close_source();
    close_sink();
  }

  int source() const { return ends_[0]; }
  int sink() const { return ends_[1]; }
  void close_source() { close_end(ends_[0]); }
  void close_sink() { close_end(ends_[1]); }

 private:
  static void close_end(int& end) {
    if (end >= 0) close(std::exchange(end, -1));
  }

  std::array<int, 2> ends_{};
};

namespace {

std::vector<std::string> environment_with(const Environment& additions) {
  std::vector<std::string> entries;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    if (!additions.contains({*entry, std::strcspn(*entry, "=")})) entries.emplace_back(*entry);
  }
  for (const auto& [name, value] : additions) entries.push_back(fmt::format("{}={}", name, value));
  return entries;
}

/// The list of pointers, ending in null, that exec takes. It points into `words`.
std::vector<char*> exec_words(Names& words) {
  std::vector<char*> pointers;
  for (std::string& word : words) pointers.push_back(word.data());
  pointers.push_back(nullptr);
  return pointers;
}

/// Gives the program these descriptors as its standard input, output and error. Returns its id, or
/// nothing if there is no such program.
std::optional<pid_t> start(Names words, const Environment& environment, std::array<int, 3> streams,
                           const posix_spawnattr_t* attributes = nullptr) {
  Names variables = environment_with(environment);
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO})
    posix_spawn_file_actions_adddup2(&actions, streams.at(stream), stream);
  pid_t id = 0;
  const int error = posix_spawnp(&id, words.front().c_str(), &actions, attributes,
                                 exec_words(words).data(), exec_words(variables).data());
  posix_spawn_file_actions_destroy(&actions);
  if (error == ENOENT) return std::nullopt;
  if (error != 0)
    throw InputError("cannot run {}: {}", words.front(), std::generic_category().message(error));
  return id;
}

std::string fate_of(int status) {
  if (!WIFSIGNALED(status)) return fmt::format("exited with code {}", WEXITSTATUS(status));
  return fmt::format("was killed by signal {} ({})", WTERMSIG(status),
                     sigdescr_np(WTERMSIG(status)));
}

void write_line(int descriptor, const std::string& line) {
  const std::string text = line + '\n';
  for (std::string_view rest = text; !rest.empty();) {
    const ssize_t written = write(descriptor, rest.data(), rest.size());
    if (written < 0) return;
    rest.remove_prefix(written);
  }
}

}  // namespace

void defer_interrupts() {
  mask_signals(SIG_BLOCK, {SIGINT, SIGTERM, SIGPIPE});
  // `nohup` ignores SIGHUP, but a blocked signal would be kept all the same.
  struct sigaction hang_up{};
  sigaction(SIGHUP, nullptr, &hang_up);
  if (hang_up.sa_handler != SIG_IGN) mask_signals(SIG_BLOCK, {SIGHUP});
}

bool interrupted() {
  sigset_t pending;
  sigpending(&pending);
  return std::ranges::any_of(std::array{SIGINT, SIGTERM, SIGHUP},
                             [&](int signal) { return sigismember(&pending, signal) == 1; });
}

std::string host_name() {
  utsname system{};
  uname(&system);
  return system.nodename;
}

std::string own_executable() { return std::filesystem::read_symlink("/proc/self/exe"); }

struct ChildProcess::State {
  Pipe input;
  Pipe output;
  pid_t id = 0;
  /// Set once the child has been waited for.
  std::optional<int> status;
  std::string unread;

  int wait() {
    if (!status) waitpid(id, &status.emplace(), 0);
    return *status;
  }
};

ChildProcess::ChildProcess(const std::string& executable, const std::vector<std::string>& arguments,
                           const Environment& environment)
    : state_(std::make_unique<State>()) {
  // It is a path, and is not looked for on the PATH.
  Names words{std::filesystem::path(".") / executable};
  words.insert(words.end(), arguments.begin(), arguments.end());
  const auto id =
      start(words, environment, {state_->input.source(), state_->output.sink(), STDERR_FILENO});
  if (!id)
    throw InputError("cannot run {}: {}", executable, std::generic_category().message(ENOENT));
  state_->id = *id;
  state_->input.close_source();
  state_->output.close_sink();
}

ChildProcess::~ChildProcess() {
  // Waiting gives the device's memory back before the next child asks for it.
  if (!state_->status) kill(state_->id, SIGKILL);
  state_->wait();
}

void ChildProcess::send(const std::string& line) { write_line(state_->input.sink(), line); }

ChildProcess::Event ChildProcess::receive(std::string& line,
                                          std::chrono::duration<double> patience) {
  constexpr std::chrono::milliseconds interrupt_check(50);
  std::string& unread = state_->unread;
  while (unread.find('\n') == std::string::npos) {
    pollfd source{.fd = state_->output.source(), .events = POLLIN};
    const bool readable = poll(&source, 1, interrupt_check.count()) > 0;
    if (interrupted()) return Event::interrupted;
    if (!readable) {
      // Polls are counted, because a clock would go on while the process is suspended.
      patience -= interrupt_check;
      if (patience.count() < 0) return Event::timed_out;
      continue;
    }
    std::array<char, 1 << 16> chunk{};
    const ssize_t size = read(source.fd, chunk.data(), chunk.size());
    if (size <= 0) return Event::ended;
    unread.append(chunk.data(), size);
  }
  line = unread.substr(0, unread.find('\n'));
  unread.erase(0, line.size() + 1);
  return Event::line;
}

std::string ChildProcess::fate() { return fate_of(state_->wait()); }

std::vector<std::string> ChildProcess::code_files() const {
  std::ifstream maps(fmt::format("/proc/{}/maps", state_->id));
  Names files;
  // A line is like `7f31a000-7f31c000 r-xp 00004000 08:01 1234 /usr/lib/libvulkan.so.1`.
  for (std::string line; std::getline(maps, line);) {
    const std::string path = line.substr(std::min(line.find('/'), line.size()));
    std::error_code missing;
    if (line.find(" r-xp ") != std::string::npos && std::filesystem::is_regular_file(path, missing))
      add_distinct(files, path);
  }
  return files;
}

std::optional<ProgramOutcome> run_program(const Names& words) {
  Pipe input;
  Pipe output;
  const auto id = start(words, {}, {input.source(), output.sink(), output.sink()});
  if (!id) return std::nullopt;
  input.close_sink();
  output.close_sink();
  ProgramOutcome outcome;
  std::array<char, 1 << 12> chunk{};
  for (ssize_t size = 0; (size = read(output.source(), chunk.data(), chunk.size())) > 0;)
    outcome.output.append(chunk.data(), size);
  int status = 0;
  waitpid(*id, &status, 0);
  outcome.succeeded = WIFEXITED(status) && WEXITSTATUS(status) == 0;
  return outcome;
}

ProgramEnd run_attached(const Names& words, const Environment& environment) {
  sigset_t signals;
  pthread_sigmask(SIG_SETMASK, nullptr, &signals);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setsigmask(&attributes, &signals);
  // A script's background job ignores SIGINT, but the program must end when that is passed on.
  sigset_t interrupt;
  sigemptyset(&interrupt);
  sigaddset(&interrupt, SIGINT);
  posix_spawnattr_setsigdefault(&attributes, &interrupt);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF);
  defer_interrupts();
  const auto id =
      start(words, environment, {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}, &attributes);
  posix_spawnattr_destroy(&attributes);
  if (!id) throw InputError("cannot run {}: there is no such program", words.front());
  pthread_sigmask(SIG_SETMASK, nullptr, &signals);
  sigdelset(&signals, SIGPIPE);
  ProgramEnd end;
  int status = 0;
  for (bool has_ended = false; !has_ended;) {
    has_ended = waitpid(*id, &status, WNOHANG) != 0;
    const timespec patience{.tv_nsec = has_ended ? 0 : 20'000'000};
    siginfo_t sender;
    if (sigtimedwait(&signals, &sender, &patience) < 0) continue;
    end.was_interrupted = true;
    // The terminal has sent it to the program too.
    if (!has_ended && sender.si_code != SI_KERNEL) kill(*id, sender.si_signo);
  }
  if (status != 0) end.failure = fate_of(status);
  return end;
}

ParentChannel::ParentChannel() : descriptor_(dup(STDOUT_FILENO)) {
  dup2(STDERR_FILENO, STDOUT_FILENO);
  // Ctrl-C reaches the whole process group, and stays blocked here: the parent decides.
  mask_signals(SIG_UNBLOCK, {SIGTERM, SIGPIPE});
  prctl(PR_SET_PDEATHSIG, SIGKILL);
}

void ParentChannel::send(const std::string& line) const { write_line(descriptor_, line); }

bool ParentChannel::receive(std::string& line) { return !std::getline(std::cin, line).fail(); }

Environment variables_starting_with(const std::vector<std::string>& prefixes) {
  Environment found;
  for (const std::string& entry : environment_with({})) {
    const std::size_t equals = entry.find('=');
    if (std::ranges::any_of(prefixes,
                            [&](const auto& prefix) { return entry.starts_with(prefix); }))
      found[entry.substr(0, equals)] = entry.substr(equals + 1);
  }
  return found;
}

}  // namespace gpuprim
