#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "graph/graph.hpp"

namespace tenure::hprof {

using graph::Node;  // an instance, an array or a class

enum class RootKind : std::uint8_t {
  unknown,
  sticky_class,
  monitor,
  jni_global,
  jni_local,
  java_frame,
  native_stack,
  thread_block,
  thread,
  interned_string,
  finalizing,
  debugger,
  reference_cleanup,
  vm_internal,
  class_value,  // not in the file: what ClassValue keeps in a field of Class that HotSpot does not dump
};

struct Root {
  Node node;
  RootKind kind;
  std::optional<Node> thread;
  std::string_view frame;   // "Class.method(File:line)", or empty
  std::uint32_t depth = 0;  // of the frame, from the innermost
};

}  // namespace tenure::hprof
