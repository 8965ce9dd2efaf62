// One breadth-first search that finds a shortest path to each of any number of objects.
//
// Roots join in rounds, from those that explain most to those that explain least, and soft and then weak
// edges are followed only when no root is left. So an object is reached by the best kind of path that it has.
// An ephemeron's value is reached from its key, once both the key and the table have been.
#pragma once

#include <cstdint>
#include <span>

#include "inspect/edges.hpp"
#include "inspect/heap_graph.hpp"
#include "os/mapped_queue.hpp"
#include "os/mapped_vector.hpp"
#include "os/mapping.hpp"
#include "search/tiered_search.hpp"

namespace tenure::internal {

enum class Reachability : std::uint8_t { none, strong, until_cleanup, soft, weak };

// How the search first came to an object.
struct Arrival {
  enum class By : std::uint8_t {
    nothing,  // not yet; `where` is one more than the last ephemeron that awaits it as a key, or zero
    root,
    owned_root,  // from the object that owns it
    ephemeron,
    slot,
    referent,
    weak_slot,
  };

  By by : 4;
  Reachability reachability : 4;
  std::uint64_t where : 56;  // the number of the root or the ephemeron, or the slot's address
};

struct PathStep {
  const Object* to;
  Arrival::By by;
  std::uint64_t where;
};

class PathSearch : search::TieredSearch<PathSearch, PathStep, os::MappedQueue> {
 public:
  enum class Purpose : std::uint8_t {
    explain,       // a path of whatever strength
    find_leaks,    // only strong paths matter, and all of the program's stacks count as the asker's
    find_garbage,  // the same, and a Root that an object owns counts only once the object is reached
  };

  struct Question {
    Purpose purpose;
    std::span<const Object* const> targets;
    const Stack* askers_stack = nullptr;
    Address ignored_root = 0;
  };

  struct Ephemeron {
    Edge edge;
    std::size_t next_for_key;
  };

  explicit PathSearch(const HeapGraph& graph) : graph_(graph) {}

  // False if the system refuses the memory.
  [[nodiscard]] bool run(const Question& question);

  [[nodiscard]] Arrival arrival_at(const Object* object) const { return record_of(object); }
  [[nodiscard]] const Edge& ephemeron(Arrival arrival) const { return ephemerons_[arrival.where].edge; }

  // The object before it on its path. Null at a root.
  [[nodiscard]] const Object* predecessor(const Object* object) const;

 private:
  friend TieredSearch;

  enum class Round : std::uint8_t { ordinary, dying, owned, asker_indirectly, asker, cleanup, weak, never };

  [[nodiscard]] Arrival& record_of(const Object* object) const {
    return arrivals_.as<Arrival>()[graph_.index.number_of(object)];
  }
  [[nodiscard]] bool is_reached(const Object* object) const {
    return record_of(object).by != Arrival::By::nothing;
  }
  [[nodiscard]] Round round_of(const GraphRoot& root) const;
  [[nodiscard]] bool is_askers(const GraphRoot& root) const;
  [[nodiscard]] bool is_answered();

  void search_to_explain();
  void search_for_leaks();
  void search_from(Round round, Reachability reachability);
  void search_through(os::MappedQueue<PathStep>& deferred, Reachability reachability);
  [[nodiscard]] bool claim(const PathStep& step);
  void expand(const Object* object);
  void follow(const Edge& edge);
  void follow_owned_roots(const Object* owner);
  void release_ephemeron(std::size_t number);

  const HeapGraph& graph_;
  Question question_{};
  os::MappedVector<const Object*> unreached_targets_;  // sorted; some may since have been reached
  Reachability reachability_ = Reachability::none;
  os::Mapping arrivals_;
  os::MappedVector<const GraphRoot*> owned_roots_;  // in the order of their owners
  os::MappedVector<Ephemeron> ephemerons_;
  os::MappedQueue<PathStep> soft_steps_;
  os::MappedQueue<PathStep> weak_steps_;
};

}  // namespace tenure::internal
