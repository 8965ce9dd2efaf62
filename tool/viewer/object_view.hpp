// A look inside an object, and at what refers to it.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "hprof/dump.hpp"
#include "hprof/portions.hpp"
#include "hprof/retention.hpp"
#include "viewer/collections.hpp"

namespace tenure::viewer {

struct ObjectView {
  Node object;
  std::optional<std::string> text;
  std::vector<hprof::FieldDatum> fields;
  std::optional<Entries> entries;
  std::uint64_t referrer_count = 0;  // of the objects that refer to it strongly
  std::vector<Node> referrers{};     // the first few
};

// Views of the `first` objects, and then of what they refer to, nearest first, until there are `most`.
std::vector<ObjectView> views_from(const hprof::Dump& dump, std::span<const Node> first, std::size_t most,
                                   Window window);

// The largest classes among all that a reachable object retains, by shallow size.
std::vector<hprof::Portion> retained_classes(const hprof::Dump& dump, const hprof::Retention& retention,
                                             Node node, std::size_t most);

}  // namespace tenure::viewer
