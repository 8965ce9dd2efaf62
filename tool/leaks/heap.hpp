// A dump as the rules see it: what holds what, and whose code each class is.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "hprof/class_role.hpp"
#include "hprof/dump.hpp"
#include "hprof/retention.hpp"
#include "leaks/native_memory.hpp"

namespace tenure::leaks {

using hprof::Node;

inline constexpr std::string_view thread_local_entry = "java.lang.ThreadLocal$ThreadLocalMap$Entry";

class Heap {
 public:
  Heap(const hprof::Dump& indexed, const hprof::Retention& retained);

  [[nodiscard]] bool is_container(Node node) const {
    return roles_.of(node) == Role::container && !is_class(node);
  }
  // An instance or a class that is neither the platform's nor a well-known library's.
  [[nodiscard]] bool is_application(Node node) const { return roles_.of(node) >= Role::application; }
  [[nodiscard]] bool involves_application(const hprof::Chain& chain) const;

  [[nodiscard]] bool is_class(Node node) const { return dump.shape_of(node) == hprof::Shape::class_object; }
  [[nodiscard]] bool is_root_holder(Node node) const { return roles_.of(node) == Role::root_holder; }
  // Equal for the instances of one class, and different for the class itself.
  [[nodiscard]] std::uint64_t type_of(Node node) const { return dump.kind_of(node).number; }
  [[nodiscard]] std::string name_of(Node node) const;  // "app.Screen", "class app.Screen"

  [[nodiscard]] std::uint64_t total_size() const { return total_size_; }  // garbage included
  [[nodiscard]] std::vector<Node> live_instances_of(std::string_view class_name) const;
  [[nodiscard]] hprof::Chain chain_to(Node reachable) const;
  // Whether a node's root, which the dump does not name, may itself be garbage.
  [[nodiscard]] bool may_be_garbage(Node reachable) const;
  // Of an entry in a weak table, if the program can still reach it.
  [[nodiscard]] std::optional<Node> key_of(Node entry) const;
  // Goes up the chain for as long as the type stays the same: to the head of a list, or to a buffer's slice.
  [[nodiscard]] Node first_of_its_kind(Node reachable) const;
  // Those that none of the others dominates, so that their retained sizes add up.
  [[nodiscard]] std::vector<Node> outermost(std::vector<Node> reachable) const;

  const hprof::Dump& dump;
  const hprof::Retention& retention;
  const NativeMemory native{dump, retention};

 private:
  using Role = hprof::ClassRole;

  [[nodiscard]] bool is_assumed_alive(Node node) const;

  hprof::ClassRoles roles_{dump};
  std::uint64_t total_size_ = retention.reachable_size();
};

}  // namespace tenure::leaks
