// The stopped heap as a graph: its objects, and its roots with where each lives.
#pragma once

#include <cstdint>
#include <span>

#include "heap/space.hpp"
#include "inspect/object_index.hpp"
#include "inspect/text_buffer.hpp"
#include "os/mapped_vector.hpp"
#include "roots/root_set.hpp"
#include "threads/stack_scan.hpp"

namespace tenure::internal {

struct GraphRoot {
  enum class Place : std::uint8_t { stack, memory, source, unfinished_object, cleanup };
  // A Pin on a stack looks like a Root.
  enum class Form : std::uint8_t { root, pin, weak_root, c_handle, thread_locals, cleaner, word };

  const Object* target;
  Address slot;  // zero for a mere word on a stack
  Place place;
  Form form;
  union {
    const StackEnd* stack;
    const RootSource::Registration* source;
    Address owners_word = 0;  // in memory: see root_owners.hpp
  };
  bool belongs_to_running_cleanup = false;

  [[nodiscard]] bool is_weak() const { return form == Form::weak_root; }
  [[nodiscard]] bool is_owned() const { return place == Place::memory && owners_word != 0; }
};

// Valid for one pause, in which the allocators are retired and nothing collects.
class HeapGraph {
 public:
  explicit HeapGraph(const Space& heap);

  // False if the system refused the memory. There are then no roots.
  [[nodiscard]] bool is_complete() const { return is_complete_; }

  [[nodiscard]] std::span<const GraphRoot> roots() const { return roots_; }

  // Its owner is dead, so it goes as soon as the destructor has run.
  [[nodiscard]] bool is_dying(const GraphRoot& root) const;

  // "a Pin in native memory at 0x...". That one is a global cannot be found out in a pause.
  void describe(TextBuffer& text, const GraphRoot& root) const;

  const Space& space;
  ObjectIndex index{space};

 private:
  void add_stacks();
  void add_word(GraphRoot root, Address value);
  void add_sources();
  void add_tables();
  void add_unfinished_objects();

  bool is_complete_;
  os::MappedVector<StackEnd> stacks_;
  os::MappedVector<GraphRoot> roots_;
};

const char* name_of(GraphRoot::Form form);

}  // namespace tenure::internal
