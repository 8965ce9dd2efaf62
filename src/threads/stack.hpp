// A thread's or a fiber's stack, and the registers that go with it, as words that may be pointers.
#pragma once

#include <array>

#include <tenure/detail/root_cell.hpp>

#include "heap/address.hpp"
#include "os/mapped_vector.hpp"
#include "os/sanitizers.hpp"
#include "os/thread.hpp"

namespace tenure::internal {

// Any word on a stack keeps what it points into from moving; only some keep it alive.
struct StackWord {
  enum class Claim : std::uint8_t { borrows, owns, watches };

  Address value;  // without a tag in its top bits
  Slot holder;    // where a Root, a WeakRoot, a Field or a local handle has it; null for any other word
  Claim claim;
};

// On any stack, whatever a sanitizer thinks of that.
void clear_stack_slot(Slot slot);

// Where a thread stood on a stack when it stopped, blocked or switched away.
class Snapshot {
 public:
  // The calling thread runs on a stack with these bounds.
  void capture(const os::StackBounds& bounds);

 private:
  friend class Stack;

  void copy_top(const os::StackBounds& bounds);

  Address top_ = 0;
  // The thread goes on running: it returns from the frames that saved its registers, and if it is blocking it
  // may shuffle pointers within its newest frame while the scan passes over it. So the scan reads this too.
  std::array<Address, 128> top_copy_{};
  os::FakeStack fake_stack_;
};

// Changed only by the thread that runs on it, inside a RuntimeCall.
class Stack {
 public:
  explicit Stack(os::StackBounds bounds) : bounds_(bounds) {}

  [[nodiscard]] const os::StackBounds& bounds() const { return bounds_; }

  // By the thread that runs on it.
  [[nodiscard]] bool contains(const void* pointer) const;

  // A thread's own. False unless it has outgrown its bounds as far as `frame`, which they then take in.
  bool follow_growth(Address frame);

  void suspend() {
    suspension_.capture(bounds_);
    is_suspended_ = true;
  }
  void resume() { is_suspended_ = false; }
  [[nodiscard]] bool is_suspended() const { return is_suspended_; }

  // A Field that an algorithm moved to the stack owns its object. It has no destructor, so it is tracked
  // until it is moved from, overwritten or popped.
  void track_field(Slot slot);

  // In a pause. Appends the words that point into `heap`.
  void find_words(Span heap, bool all_own, os::MappedVector<StackWord>& found);

  // The C interface's local handles.
  os::MappedVector<void*> locals;

  const Snapshot* stopped_thread = nullptr;  // set for the length of a scan
  bool has_been_used = false;

 private:
  void forget_stale_fields(Address stack_top);
  void warn_of_unannounced_exit();

  os::StackBounds bounds_;
  Snapshot suspension_;
  bool is_suspended_ = false;
  bool was_warned_of_ = false;
  os::MappedVector<StackWord> fields_;
};

}  // namespace tenure::internal
