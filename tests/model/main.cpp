#include <sys/wait.h>
#include <unistd.h>

#include <charconv>
#include <chrono>
#include <csignal>
#include <cstdlib>
#include <cstring>
#include <iostream>
#include <optional>
#include <random>
#include <string>
#include <string_view>
#include <vector>

#include "model/program.hpp"

namespace tenure::model {
namespace {

constexpr std::string_view usage = R"(Usage: model-test [--blocking-scopes] COMMAND
  replay SEED        one program, in this process
  seeds FIRST LAST   these programs, each in a process of its own
  soak MINUTES       the same with fresh seeds, until the time is up
--blocking-scopes puts every blocking call in a BlockingScope.
)";

constexpr unsigned seconds_until_hung = 300;  // ThreadSanitizer makes a short program take a minute

// Runs programs in child processes, so that a crash or a hang is reported with its seed too.
struct Supervisor {
  [[nodiscard]] bool passes(std::uint64_t seed) const {
    const std::optional<std::string> failure = run_child(seed);
    if (!failure) return true;
    std::cerr << "FAILED: seed " << seed << ": " << *failure << ". To replay it:\n  ";
    if (const char* const options = std::getenv("TENURE_OPTIONS"))
      std::cerr << "TENURE_OPTIONS='" << options << "' ";
    std::cerr << command << (scopes_blocking ? " --blocking-scopes" : "") << " replay " << seed << '\n';
    return false;
  }

  [[nodiscard]] std::optional<std::string> run_child(std::uint64_t seed) const {
    const pid_t child = ::fork();
    if (child < 0) return std::string("fork: ") + std::strerror(errno);
    if (child == 0) {
      run_program(seed, scopes_blocking);
      std::exit(EXIT_SUCCESS);
    }

    struct sigaction interrupt = {};
    interrupt.sa_handler = [](int) {};
    ::sigaction(SIGALRM, &interrupt, nullptr);
    ::alarm(seconds_until_hung);
    int status = 0;
    const bool has_ended = ::waitpid(child, &status, 0) == child;
    ::alarm(0);
    if (!has_ended) {
      ::kill(child, SIGKILL);
      ::waitpid(child, nullptr, 0);
      return "still running after " + std::to_string(seconds_until_hung) + " seconds";
    }
    if (WIFSIGNALED(status)) return ::strsignal(WTERMSIG(status));
    if (WEXITSTATUS(status) != 0) return "exit status " + std::to_string(WEXITSTATUS(status));
    return std::nullopt;
  }

  [[nodiscard]] bool passes_all(std::uint64_t first, std::uint64_t last) const {
    for (std::uint64_t seed = first; passes(seed); ++seed) {
      if (seed == last) return true;
    }
    return false;
  }

  [[nodiscard]] bool soak(std::chrono::minutes time) const {
    const auto end = std::chrono::steady_clock::now() + time;
    std::random_device fresh_seed;
    std::size_t count = 0;
    do {
      if (!passes(fresh_seed())) return false;
      ++count;
    } while (std::chrono::steady_clock::now() < end);
    std::cout << count << " programs passed\n";
    return true;
  }

  std::string_view command;
  bool scopes_blocking;
};

[[noreturn]] void refuse() {
  std::cerr << usage;
  std::exit(2);
}

std::uint32_t number(std::string_view text) {
  std::uint32_t value = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), value);
  if (error != std::errc() || end != text.end()) refuse();
  return value;
}

bool run(std::string_view command, std::vector<std::string_view> words) {
  const Supervisor supervisor{command, std::erase(words, "--blocking-scopes") != 0};
  if (words.size() == 3 && words[0] == "seeds" && number(words[1]) <= number(words[2]))
    return supervisor.passes_all(number(words[1]), number(words[2]));
  if (words.size() == 2 && words[0] == "soak") return supervisor.soak(std::chrono::minutes(number(words[1])));
  if (words.size() != 2 || words[0] != "replay") refuse();
  run_program(number(words[1]), supervisor.scopes_blocking);
  return true;
}

}  // namespace
}  // namespace tenure::model

int main(int count, char** arguments) {
  return tenure::model::run(arguments[0], {arguments + 1, arguments + count}) ? EXIT_SUCCESS : EXIT_FAILURE;
}
