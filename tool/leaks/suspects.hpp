// Runs the rules, and turns their findings into a ranked list in which each leak appears once.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "leaks/finding.hpp"
#include "leaks/growth.hpp"
#include "leaks/remainder.hpp"
#include "leaks/rules/leaked_threads.hpp"
#include "leaks/signature.hpp"

namespace tenure::leaks {

struct ListedObject {
  Node object;
  std::uint64_t retained_size;
  std::string name;  // the program's own for it, or empty
};

struct Suspect {
  std::string_view rule;
  std::string signature;
  Wording wording;
  std::uint64_t count;
  std::uint64_t retained_size;
  std::uint64_t native_size;
  std::optional<Figures> before;      // if there is an earlier dump
  std::vector<ListedObject> largest;  // of `count`, starting with the one that the chain is about
  hprof::Chain chain;
  std::optional<Cut> cut;
  std::string thread_local_holder;  // of the ThreadLocal that the chain passes through, or empty
  std::vector<std::string> stack;
};

struct Suspects {
  std::vector<Suspect> ranked{};
  std::size_t left_off = 0;
  std::vector<Suspect> ignored{};
  std::vector<Suspect> steady{};  // no larger than in the earlier dump
  std::optional<Remainder> unexplained;
};

struct Limits {
  std::size_t suspects;
  std::size_t objects;  // listed for each
};

// What is kept of an earlier dump, so that only one is open at a time.
struct Baseline {
  Census census;
  ThreadCensus threads;
  std::map<std::string, Figures> suspects;  // by signature
};

Baseline baseline_of(const Heap& heap);

Suspects find_suspects(const Heap& heap, Limits limits, KnownSuspects* known = nullptr,
                       const Baseline* baseline = nullptr);

}  // namespace tenure::leaks
