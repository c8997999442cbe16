#include "os/process.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <boost/process/args.hpp>
#include <boost/process/child.hpp>
#include <boost/process/env.hpp>
#include <boost/process/exe.hpp>
#include <boost/process/io.hpp>
#include <boost/process/pipe.hpp>
#include <csignal>
#include <cstring>
#include <filesystem>
#include <iostream>

#include "base/errors.hpp"

namespace gpuprim {
namespace {

namespace bp = boost::process;

void mask_signals(int how, std::initializer_list<int> signals) {
  sigset_t set;
  sigemptyset(&set);
  for (const int signal : signals) sigaddset(&set, signal);
  pthread_sigmask(how, &set, nullptr);
}

/// Other children must not inherit it, or this child's end would go unnoticed.
bp::pipe private_pipe() {
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) throw std::system_error(errno, std::generic_category());
  return bp::pipe(ends[0], ends[1]);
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

void defer_interrupts() { mask_signals(SIG_BLOCK, {SIGINT, SIGTERM, SIGPIPE}); }

bool interrupted() {
  sigset_t pending;
  sigpending(&pending);
  return sigismember(&pending, SIGINT) == 1 || sigismember(&pending, SIGTERM) == 1;
}

std::string own_executable() { return std::filesystem::read_symlink("/proc/self/exe"); }

struct ChildProcess::State {
  bp::pipe input = private_pipe();
  bp::pipe output = private_pipe();
  bp::child child;
  std::string unread;
};

ChildProcess::ChildProcess(const std::string& executable, const std::vector<std::string>& arguments,
                           const Environment& environment)
    : state_(std::make_unique<State>()) {
  bp::environment variables = boost::this_process::environment();
  for (const auto& [name, value] : environment) variables[name] = value;
  try {
    state_->child = bp::child(bp::exe = executable, bp::args = arguments, variables,
                              (bp::std_in < state_->input), (bp::std_out > state_->output));
  } catch (const bp::process_error& error) {
    throw InputError("cannot run {}: {}", executable, error.code().message());
  }
}

ChildProcess::~ChildProcess() {
  // Waiting gives the device's memory back before the next child asks for it.
  std::error_code ignored;
  if (state_->child.running(ignored)) kill(state_->child.id(), SIGKILL);
  state_->child.wait(ignored);
}

void ChildProcess::send(const std::string& line) { write_line(state_->input.native_sink(), line); }

ChildProcess::Event ChildProcess::receive(std::string& line,
                                          std::chrono::duration<double> patience) {
  constexpr int interrupt_check_ms = 50;
  const auto start = std::chrono::steady_clock::now();
  std::string& unread = state_->unread;
  while (unread.find('\n') == std::string::npos) {
    pollfd source{.fd = state_->output.native_source(), .events = POLLIN};
    const bool readable = poll(&source, 1, interrupt_check_ms) > 0;
    if (interrupted()) return Event::interrupted;
    if (!readable) {
      if (std::chrono::steady_clock::now() - start > patience) return Event::timed_out;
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

std::string ChildProcess::fate() {
  state_->child.wait();
  const int status = state_->child.native_exit_code();
  if (!WIFSIGNALED(status)) return fmt::format("exited with code {}", WEXITSTATUS(status));
  return fmt::format("was killed by signal {} ({})", WTERMSIG(status),
                     sigdescr_np(WTERMSIG(status)));
}

ParentChannel::ParentChannel() : descriptor_(dup(STDOUT_FILENO)) {
  dup2(STDERR_FILENO, STDOUT_FILENO);
  // Ctrl-C reaches the whole process group, and stays blocked here: the parent decides.
  mask_signals(SIG_UNBLOCK, {SIGTERM, SIGPIPE});
  prctl(PR_SET_PDEATHSIG, SIGKILL);
}

void ParentChannel::send(const std::string& line) const { write_line(descriptor_, line); }

bool ParentChannel::receive(std::string& line) { return !std::getline(std::cin, line).fail(); }

}  // namespace gpuprim
