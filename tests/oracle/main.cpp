// oracle-replay checks Tenure against the recorded behaviour of HotSpot. See README.md.
#include <cstdlib>
#include <exception>
#include <iostream>
#include <memory>
#include <string>
#include <vector>

#include "oracle/machine.hpp"
#include "oracle/script.hpp"

namespace {

constexpr int exit_different = 1;
constexpr int exit_unusable_input = 2;

// Prints the first difference, if there is one.
bool matches(const std::string& path, bool is_concurrent) {
  const oracle::Script script = oracle::read_script(path);
  const auto machine = std::make_unique<oracle::Machine>(script, is_concurrent);
  for (const oracle::Step& step : script.steps) {
    const std::optional<std::string> actual = machine->run(step);
    if (actual == step.expected) continue;
    std::cerr << path << ":" << step.expected_line << ": the output differs\n"
              << "  expected: " << step.expected.value_or("") << "\n"
              << "  actual:   " << actual.value_or("") << "\n";
    return false;
  }
  return true;
}

}  // namespace

int main(int argc, char** argv) {
  std::vector<std::string> paths(argv + 1, argv + argc);
  const bool is_concurrent = std::erase(paths, "--concurrent") != 0;
  if (paths.empty()) {
    std::cerr << "usage: oracle-replay [--concurrent] FILE...\n";
    return exit_unusable_input;
  }
  for (const std::string& path : paths) {
    try {
      if (!matches(path, is_concurrent)) return exit_different;
    } catch (const oracle::BadScript& error) {
      std::cerr << path << (error.line != 0 ? ":" + std::to_string(error.line) : "") << ": " << error.what()
                << "\n";
      return exit_unusable_input;
    } catch (const std::exception& error) {
      std::cerr << path << ": " << error.what() << "\n";
      return exit_unusable_input;
    }
  }
  std::cout << paths.size() << (paths.size() == 1 ? " case matches\n" : " cases match\n");
  return EXIT_SUCCESS;
}
