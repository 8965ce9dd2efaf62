// Reads what `tenure leaks --json` prints.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include <nlohmann/json.hpp>

namespace tenure::test {

// Fails the test unless the command ends well.
nlohmann::json leaks_report(const std::filesystem::path& dump, std::vector<std::string> options = {});

std::vector<std::string> signatures_of(const nlohmann::json& report, const char* list = "suspects");

// One line for each suspect, in order: "RULE: COUNT CLASS, cut REFERENCE".
std::vector<std::string> summary_of(const nlohmann::json& report);

}  // namespace tenure::test
