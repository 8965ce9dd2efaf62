// What `tenure leaks` found, and its three forms.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "cli/dump_input.hpp"
#include "hprof/chain_description.hpp"
#include "io/json.hpp"
#include "leaks/stacks.hpp"
#include "leaks/suspects.hpp"

namespace tenure::cli {

inline constexpr std::size_t objects_in_text = 5;

struct LeakReport {
  [[nodiscard]] std::size_t suspect_count() const { return suspects.ranked.size() + suspects.left_off; }
  [[nodiscard]] hprof::ChainDescription chain_of(const leaks::Suspect& suspect) const {
    return hprof::describe_chain(input.dump, suspect.chain,
                                 suspect.cut ? std::optional(suspect.cut->target) : std::nullopt);
  }

  const OpenDump& input;
  const leaks::Heap& heap;
  std::string since;  // the earlier dump's file, or empty
  leaks::Suspects suspects;
  std::optional<leaks::FailedThread> out_of_memory;
  std::optional<leaks::Remainder> unreachable;
  std::vector<std::string> warnings;  // beyond the dump's own
};

void print_leak_report(const LeakReport& report, std::size_t top);
io::Json leak_report_json(const LeakReport& report);
// For the page: a look inside the objects that the report names and those near them.
io::Json contents_json(const LeakReport& report);

}  // namespace tenure::cli
