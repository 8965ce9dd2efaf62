// A chain as people read it. It stands on its own, without the dump.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "hprof/dump.hpp"
#include "hprof/retention.hpp"

namespace tenure::hprof {

struct ObjectDescription {
  std::uint64_t id;
  std::string class_name;  // of a class object, the class that it stands for
  bool is_class;
};

struct ChainDescription {
  struct Step {
    std::size_t skipped;  // steps left out just before this one
    Link::Kind kind;
    std::string reference;  // "listeners", "[3]", "<class>"
    ObjectDescription object;
    bool is_marked;
  };

  // Tenure's dumps only borrow the JVM's kinds of root, so there the kind is "root" and `root_name` says
  // which.
  std::string_view root_kind;
  std::string root_name;
  std::string thread;  // its name, or empty
  std::string frame;
  ObjectDescription root;
  bool is_root_marked;
  std::vector<Step> steps;
};

ObjectDescription describe_object(const Dump& dump, Node node);
std::string thread_name(const Dump& dump, Node thread);  // or empty

// Folds runs that repeat, and the middle of what is still too long. The step that arrives at `marked` stays.
ChainDescription describe_chain(const Dump& dump, const Chain& chain, std::optional<Node> marked = {});

std::string_view name_of(RootKind kind);  // "jni_global"
std::string id_text(std::uint64_t id);    // "0x7f10"

}  // namespace tenure::hprof
