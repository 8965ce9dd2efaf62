// The objects that LeakWatchers are watching.
#pragma once

#include <cstddef>
#include <cstdint>
#include <list>
#include <string>
#include <vector>

#include <tenure/detail/root_cell.hpp>

#include "inspect/heap_graph.hpp"
#include "inspect/path_store.hpp"

namespace tenure::internal {

struct Watch {
  enum class State : std::uint8_t { due, found, reported };

  Watch(const void* target, std::string given_name);

  // In a pause. Null once it has died.
  [[nodiscard]] const Object* object_in(const Space& space) const {
    return space.object_named_by(cell.load_weak());
  }

  detail::RootCell cell;
  std::string name;
  State state = State::due;
  StoredPath path;  // once found
};

struct FoundLeak {
  std::string name;
  Path path;
};

// One LeakWatcher's. Every use, construction and destruction too, needs the WorldLock.
class WatchList {
 public:
  WatchList();
  ~WatchList();
  WatchList(const WatchList&) = delete;
  WatchList& operator=(const WatchList&) = delete;

  void add(const void* object, std::string name);
  void make_all_due();
  std::vector<FoundLeak> take_found();

  // The rest concerns all lists, in a pause.

  template <class Visit>
  static void for_each_watch(Visit visit) {
    for (WatchList* list : all()) {
      for (Watch& watch : list->watches_) visit(watch);
    }
  }

  // Is an object that has not been reported still there?
  static bool any_is_due(const Space& space);

  // Finds the paths to those. False if the system refuses the memory; they then stay due.
  static bool find_leaks(const HeapGraph& graph);

 private:
  static os::MappedVector<WatchList*>& all();
  static void release_paths_if_read();
  void forget_dead();

  std::list<Watch> watches_;
  std::size_t size_after_forgetting_ = 0;
};

}  // namespace tenure::internal
