#pragma once

#include <chrono>
#include <cstdint>
#include <cstdio>
#include <exception>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace gpuprim {

using Environment = std::map<std::string, std::string>;

/// From now on Ctrl-C, SIGTERM and SIGHUP only make interrupted() true, so that finished work can
/// be saved.
void defer_interrupts();
bool interrupted();
/// An interrupt came before there was anything to keep.
struct Interrupted : std::exception {};

std::string own_executable();
std::string host_name();

/// A child that exchanges lines over its standard input and output. It is killed with this object.
class ChildProcess {
 public:
  enum class Event : std::uint8_t { line, ended, timed_out, interrupted };

  /// `environment` is added to this process's own.
  ChildProcess(const std::string& executable, const std::vector<std::string>& arguments,
               const Environment& environment);
  ChildProcess(const ChildProcess&) = delete;
  ChildProcess& operator=(const ChildProcess&) = delete;
  ~ChildProcess();

  /// If the child is gone, the next receive says so.
  void send(const std::string& line);
  /// Time for which this process was suspended, as by Ctrl-Z, does not count against `patience`.
  Event receive(std::string& line, std::chrono::duration<double> patience);
  /// After Event::ended: such as "was killed by signal 11 (Segmentation fault)".
  std::string fate();
  /// Its executable and the shared libraries that it has loaded so far.
  std::vector<std::string> code_files() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

struct ProgramOutcome {
  bool succeeded = false;
  /// Its standard output and standard error together.
  std::string output;
};

/// Runs a program from the PATH to its end, with no shell. Returns nothing if there is no such
/// program.
std::optional<ProgramOutcome> run_program(const std::vector<std::string>& words);

struct ProgramEnd {
  /// Such as "exited with code 1". Empty if it succeeded.
  std::string failure;
  bool was_interrupted = false;
};

/// The same, with this process's standard streams and these additions to its environment. An
/// interrupt goes to the program, and later ones are deferred. Throws InputError if it cannot run.
ProgramEnd run_attached(const std::vector<std::string>& words, const Environment& environment);

/// The child's end of those lines. Whatever a driver prints goes to standard error instead.
class ParentChannel {
 public:
  ParentChannel();
  void send(const std::string& line) const;
  /// False once the parent has closed the channel.
  static bool receive(std::string& line);

 private:
  int descriptor_;
};

/// Of this process's environment.
Environment variables_starting_with(const std::vector<std::string>& prefixes);

}  // namespace gpuprim
