#pragma once

#include <map>
#include <mutex>

#include "threads/stack.hpp"

namespace tenure::internal {

// The registered fiber stacks. They change only inside a RuntimeCall, so they stand still during a pause.
class Fibers {
 public:
  static Fibers& get();

  // Outside a RuntimeCall: these allocate. add() returns false if the stack overlaps another.
  [[nodiscard]] bool add(Stack& stack);
  void remove(Stack& stack);

  // Null if the address is on none of them.
  Stack* find(Address address);

  // ---- In a pause ----

  template <class Visit>
  void for_each(Visit visit) const {
    for (const Entry& entry : entries_) visit(*entry.stack);
  }

  // Leaves out those that are at rest and have no dirty card, without reading them. Returns their bytes in
  // use.
  template <class Visit>
  std::size_t for_each_changed(Visit visit) const {
    std::size_t skipped = 0;
    for (const Entry& entry : entries_) {
      if (entry.is_unchanged()) {
        skipped += entry.resting.high - entry.resting.low;
      } else {
        visit(*entry.stack);
      }
    }
    return skipped;
  }

  // After a collection has scanned them, and before it cleans the cards.
  void forget_changes();

  std::mutex& mutex() { return mutex_; }

 private:
  struct Entry {
    [[nodiscard]] bool is_unchanged() const;

    Stack* stack;
    os::StackBounds resting = {};  // as of the last collection
  };

  std::mutex mutex_;
  os::MappedVector<Entry> entries_;
  std::map<Address, Stack*> by_high_end_;
};

}  // namespace tenure::internal
