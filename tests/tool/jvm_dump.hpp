// Real dumps, which a JVM makes of the scenarios in java/.
#pragma once

#include <string>
#include <vector>

#include <gtest/gtest.h>

#include "leaks_report.hpp"
#include "run_command.hpp"
#include "support/temporary_directory.hpp"

namespace tenure::test {

// It runs the `java` on PATH.
class JvmDump : public testing::Test {
 protected:
  CommandResult run_scenario(const std::string& scenario, const std::vector<std::string>& flags = {},
                             const std::vector<std::string>& earlier_dumps = {}) {
    std::vector<std::string> words{"java", "-Xmx256m", "-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1"};
    words.insert(words.end(), flags.begin(), flags.end());
    words.insert(words.end(), {"-cp", TENURE_SCENARIOS_JAR, "Dump", scenario});
    words.insert(words.end(), earlier_dumps.begin(), earlier_dumps.end());
    words.push_back(dump);
    return run_program(words);
  }

  nlohmann::json report_on(const std::string& scenario, const std::vector<std::string>& flags = {}) {
    const CommandResult java = run_scenario(scenario, flags);
    EXPECT_EQ(java.status, 0) << java.err;
    return leaks_report(dump);
  }

  TemporaryDirectory folder;
  std::string dump = folder.path("heap.hprof");
};

}  // namespace tenure::test
