#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "hprof/dump.hpp"
#include "hprof/retention.hpp"

namespace tenure::hprof {

// Objects whose chains last pass the same field, not counting the insides of arrays, collections and lists.
struct Holding {
  std::string holder;               // "static app.Bus.listeners", "app.Screen.title", "root jni_global"
  std::vector<Node> objects;        // the first retains the most
  std::uint64_t retained_size = 0;  // each byte once
};

// The holder of one reachable object.
std::string holder_of(const Dump& dump, const Retention& retention, Node object);

// Largest first. Unreachable objects are left out.
std::vector<Holding> holdings_of(const Dump& dump, const Retention& retention, std::span<const Node> objects);

}  // namespace tenure::hprof
