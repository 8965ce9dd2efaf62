#include "leaks_report.hpp"

#include <fmt/core.h>
#include <gtest/gtest.h>

#include "run_command.hpp"

namespace tenure::test {

nlohmann::json leaks_report(const std::filesystem::path& dump, std::vector<std::string> options) {
  options.insert(options.begin(), {"leaks", "--json", dump});
  const CommandResult result = run_tenure(options);
  EXPECT_EQ(result.status, 0) << result.err;
  return nlohmann::json::parse(result.out);
}

std::vector<std::string> signatures_of(const nlohmann::json& report, const char* list) {
  std::vector<std::string> signatures;
  for (const nlohmann::json& suspect : report.at(list)) signatures.push_back(suspect.at("signature"));
  return signatures;
}

std::vector<std::string> summary_of(const nlohmann::json& report) {
  std::vector<std::string> lines;
  for (const nlohmann::json& suspect : report.at("suspects")) {
    const nlohmann::json& cut = suspect.at("cut");
    lines.push_back(fmt::format("{}: {} {}, cut {}", suspect.at("rule").get<std::string>(),
                                suspect.at("count").get<int>(),
                                suspect.at("objects").at(0).at("class").get<std::string>(),
                                cut.is_null() ? "nothing" : cut.at("reference").get<std::string>()));
  }
  return lines;
}

}  // namespace tenure::test
