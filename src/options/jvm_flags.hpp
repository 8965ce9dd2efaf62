// Flags from a JVM's command line that are not Tenure's own.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace tenure::internal {

// Replaces each with those of Tenure's that come nearest, or with none. What replaces them comes first, so
// that a flag that is spelt out wins wherever it stands.
std::vector<std::string> translate_jvm_flags(std::span<const std::string_view> words);

}  // namespace tenure::internal
