#include "os/programs.hpp"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <filesystem>
#include <system_error>

#include "base/errors.hpp"
#include "os/exec_words.hpp"
#include "os/files.hpp"

namespace gpuprim {

TemporaryFolder::TemporaryFolder()
    : path_(std::filesystem::temp_directory_path() / "gpuprim-XXXXXX") {
  if (mkdtemp(path_.data()) == nullptr)
    throw InputError("cannot create {}: {}", path_, std::generic_category().message(errno));
}

TemporaryFolder::~TemporaryFolder() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

std::optional<ProgramOutcome> run_program(Names words) {
  const TemporaryFolder folder;
  const std::string output = folder.file("output");
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, output.c_str(), O_WRONLY | O_CREAT,
                                   0600);
  posix_spawn_file_actions_adddup2(&actions, STDOUT_FILENO, STDERR_FILENO);
  pid_t child = 0;
  const int error = posix_spawnp(&child, words.front().c_str(), &actions, nullptr,
                                 exec_words(words).data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  if (error == ENOENT) return std::nullopt;
  if (error != 0)
    throw InputError("cannot run {}: {}", words.front(), std::generic_category().message(error));
  int status = 0;
  waitpid(child, &status, 0);
  return ProgramOutcome{WIFEXITED(status) && WEXITSTATUS(status) == 0, read_file(output)};
}

}  // namespace gpuprim
