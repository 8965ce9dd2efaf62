// Steps through a concurrent collection by the public API alone.
#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "support/heap_fixture.hpp"

namespace tenure::test {

// Leads to an object by a path that takes the marker about this many steps.
class Detour {
 public:
  Detour(const Root<void>& destination, int steps);

  [[nodiscard]] void* destination() const;

 private:
  struct Hop;

  Root<Hop> first_;
};

// Enough objects of each kind to make every stage take several steps.
class Crowd {
 public:
  static constexpr int dying = 600;

  // They must outlive the heap.
  struct Counts {
    Counter finalized = 0;
    Counter destroyed = 0;
  };

  explicit Crowd(Counts& counts);

  // Makes everything in the heap old, and then drops the part of the crowd that is to die.
  void grow_old_and_thin_out();

  // After one exact collection since then, and after two.
  void expect_finalized() const;
  void expect_gone() const;

 private:
  struct Member;
  struct Onlooker;
  using Phantom = PhantomReference<Mortal>;

  Counts& counts_;
  Root<Node> living_ = make_list(10);
  std::optional<Detour> to_onlookers_;
  std::vector<Root<Mortal>> dying_;
  std::vector<WeakRoot<Mortal>> weak_;
  Root<ReferenceQueue> queue_ = make<ReferenceQueue>();
  Root<Array<Field<Phantom>>> phantoms_;
};

// With no thread to mark in the background and next to no time in a pause, a collection advances only when
// the test lets it, and by little.
class ConcurrentTest : public HeapTest {
 protected:
  void start_stepped_heap(bool is_checked = true);
  void end_stepped_heap() { stepped_heap_.reset(); }

  // No concurrent collection is running afterwards.
  static void make_all_old() { collect(); }

  // One slice or one pause, or a few. False if that ended a concurrent collection.
  static bool step();

  // Ends the collection that is running, or else runs a whole one. Awaits its cleanup.
  static void finish_collection();

  // Runs `scenario` in one fresh heap after another. It calls advance(), which goes a step further each time,
  // until that has been a whole collection. await_cleanup() would end one whose marking has ended.
  void at_each_step(const std::function<void()>& scenario);
  void advance();

  bool keeps_soft = true;
  Crowd::Counts counts;

 private:
  std::optional<RootSource> no_unasked_pauses_;  // or a slow test would count as an idle program
  std::optional<Heap> stepped_heap_;
  int steps_ = 0;
  bool has_seen_the_end_ = false;
};

}  // namespace tenure::test
