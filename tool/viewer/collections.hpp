// The entries of arrays, and of the usual maps, lists, sets and queues of the JDK, Android and Tenure.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "hprof/dump.hpp"

namespace tenure::viewer {

using hprof::Node;

struct Entry {
  std::optional<hprof::Datum> key;  // in a map
  hprof::Datum value;
};

struct Window {
  std::uint64_t skip;
  std::uint64_t most;
};

struct Entries {
  std::uint64_t count = 0;
  std::vector<Entry> shown;  // in the collection's own order, where it has one
};

// Empty if the object is no known collection.
std::optional<Entries> entries_of(const hprof::Dump& dump, Node node, Window window);

// Their count, if that takes no walk over them.
std::optional<std::uint64_t> stated_count(const hprof::Dump& dump, Node node);

}  // namespace tenure::viewer
