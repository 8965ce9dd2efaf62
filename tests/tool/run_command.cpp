#include "tool/run_command.hpp"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <system_error>
#include <utility>

#include "support/temporary_directory.hpp"

namespace tenure::test {

CommandResult run_program(std::vector<std::string> words) {
  std::vector<char*> argv;
  for (std::string& word : words) argv.push_back(word.data());
  argv.push_back(nullptr);

  const TemporaryDirectory streams;
  std::string cache = "XDG_CACHE_HOME=" + streams.path();  // so that no index is left in the user's home
  std::vector<char*> environment{cache.data()};
  for (char** variable = environ; *variable; ++variable) {
    if (!std::string_view(*variable).starts_with("XDG_CACHE_HOME=")) environment.push_back(*variable);
  }
  environment.push_back(nullptr);

  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, streams.path("out").c_str(), O_WRONLY | O_CREAT,
                                   0600);
  posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, streams.path("err").c_str(), O_WRONLY | O_CREAT,
                                   0600);
  pid_t child = 0;
  const int error = posix_spawnp(&child, argv.front(), &actions, nullptr, argv.data(), environment.data());
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0) throw std::system_error(error, std::generic_category(), words.front());

  int ending = 0;
  if (::waitpid(child, &ending, 0) != child)
    throw std::system_error(errno, std::generic_category(), "waitpid");
  return {.status = WIFEXITED(ending) ? WEXITSTATUS(ending) : 128 + WTERMSIG(ending),
          .out = streams.read("out"),
          .err = streams.read("err")};
}

CommandResult run_tenure(std::vector<std::string> arguments) {
  arguments.insert(arguments.begin(), TENURE_COMMAND);
  return run_program(std::move(arguments));
}

}  // namespace tenure::test
