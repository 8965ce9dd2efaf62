// The two words behind Root, Pin and WeakRoot, and how the collector finds them.
//
// On the thread's stack, `link_` is a *seal*: the complement of the cell's own address, less one if the cell
// is weak. The stack scan recognises the pair, so such a cell costs two stores to make and one to wipe, and
// leaves nothing behind that longjmp could break. Anywhere else, `link_` is the address of an entry in a
// table, and the entry points back at the cell. A cell that is initialised at compile time has neither until
// something is first stored in it.
#pragma once

#include <type_traits>

#include <tenure/detail/barrier.hpp>
#include <tenure/detail/layout.hpp>
#include <tenure/detail/thread_context.hpp>

namespace tenure {
class Cleaner;
}  // namespace tenure

namespace tenure::detail {

enum class RootKind : std::uint8_t { strong, pinning, weak };

// For the Root that owns an object while its constructor runs.
enum class Novelty : bool { existing, about_to_be_built };

class RootCell {
 public:
  TENURE_INLINE constexpr RootCell(RootKind kind, void* object, Novelty novelty = Novelty::existing)
      : object_(object) {
    if (std::is_constant_evaluated()) {
      link_ = 0;
    } else if (is_on_own_stack(this)) [[likely]] {
      link_ = seal_for(address_of(this), kind);
      commit_to_memory(*this);
    } else {
      novelty == Novelty::existing ? enlist(kind, object) : enlist_before_building(object);
    }
    if (!std::is_constant_evaluated()) assume_attached();
  }

  // A member of `cleaner`, by which that keeps itself alive.
  explicit RootCell(Cleaner& cleaner);

  TENURE_INLINE constexpr ~RootCell() {
    if (std::is_constant_evaluated()) return;
    tenure_before_drop();
    if (link_ > 0) [[unlikely]]
      delist(link_);
    commit_to_memory(*this);  // it owns up to here
    __builtin_memset(static_cast<void*>(this), 0, sizeof *this);
    commit_to_memory(*this);
  }

  RootCell(const RootCell&) = delete;
  RootCell& operator=(const RootCell&) = delete;

  [[nodiscard]] TENURE_INLINE void* load() const {
    if (is_attached()) [[likely]]
      return object_;
    return attach_and_load();
  }

  // For a value that goes straight to a Field, whose barrier attaches the thread. That is soon enough where
  // nothing moves.
  [[nodiscard]] TENURE_INLINE void* load_for_field() const {
#ifdef TENURE_VISIBLE_ADDRESSES
    return load();
#else
    return object_;
#endif
  }

  [[nodiscard]] void* load_weak() const { return barrier::read_weak(const_cast<void**>(&object_)); }

  TENURE_INLINE void store(RootKind kind, void* object) {
    if (link_ < 0 && is_on_own_stack(this)) [[likely]] {
      barrier::store_root(object_, object);
    } else {
      store_elsewhere(kind, object);
      tenure_after_slow_store(&object_);
    }
    assume_attached();
  }

  // The caller has used load(), so it is attached. A null needs neither the door nor an entry in a table.
  TENURE_INLINE void clear_after_load() { barrier::store_root(object_, nullptr); }

  // For a cell that threads share. Passes the barrier for `object` and calls `write()`, with no pause between
  // the two. That may put `object` in slot(), atomically, and then set Roots.
  template <class Write>
  void store_shared(const void* object, Write write) {
    tenure_before_drop();
    store_shared(object, [](void* context) { (*static_cast<Write*>(context))(); }, &write);
  }

  // For the collector.
  static constexpr std::intptr_t seal_for(Address cell, RootKind kind) {
    return static_cast<std::intptr_t>(~cell - (kind == RootKind::weak ? 1 : 0));
  }
  [[nodiscard]] void** slot() { return &object_; }
  [[nodiscard]] std::intptr_t link() const { return link_; }

 private:
  // Pure as far as its caller can tell, so that one test of is_attached() can serve many loads.
  [[nodiscard, gnu::pure]] void* attach_and_load() const noexcept;
  void enlist(RootKind kind, void* object);
  void enlist_slowly(RootKind kind, void* object);
  void enlist_before_building(void* object);
  // Without `this`, which would tie up a register for the whole scope.
  static void delist(std::intptr_t link);
  void store_elsewhere(RootKind kind, void* object);
  void store_slowly(RootKind kind, void* object);
  void store_shared(const void* object, void (*write)(void* context), void* context);

  void* object_;
  std::intptr_t link_;
};

}  // namespace tenure::detail
