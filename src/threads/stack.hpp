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
  enum class Claim : std::uint8_t {
    borrows,
    owns,
    watches,
    holds,   // owns, and the object may be in the middle of a change
    builds,  // owns nothing, but a constructor may have set Fields there since the trace began
  };

  Address value;  // without a tag in its top bits
  Slot holder;    // where a Root, a WeakRoot, a Field or a local handle has it; null for any other word
  Claim claim;
  Address place = 0;  // whose stack card brings it up again, if it needs one

  // False if it has another value by now.
  bool clear_holder() const;  // NOLINT(modernize-use-nodiscard)
};

// Where a thread stands on a stack.
struct Standpoint {
  Address top = 0;                 // zero if none does
  os::StackBounds registers = {};  // where they are saved, if that is known
  os::FakeStack fake_stack = {};
  bool holds = false;  // each word is the claim of that name, in any form that a pointer takes
  // If it is set, Roots down to here count too. The thread may be running on an array in one of its frames.
  Address floor = 0;
  Address bottom = 0;  // if it is set, nothing of interest lies beyond
};

// For a thread that goes on running: it returns from the frames that saved its registers, and if it is
// blocking it may shuffle pointers within its newest frame while the scan passes over it.
class Snapshot {
 public:
  // The calling thread runs on a stack with these bounds. The result lasts until the next call.
  Standpoint capture(const os::StackBounds& bounds);

 private:
  Address copy_top(const os::StackBounds& bounds);

  std::array<Address, 128> top_copy_{};
};

// Changed only by the thread that runs on it, inside a RuntimeCall.
class Stack {
 public:
  explicit Stack(os::StackBounds bounds) : bounds_(bounds) {}

  [[nodiscard]] const os::StackBounds& bounds() const { return bounds_; }

  // By the thread that runs on it, for a Root or a Field. False if that is not a local of this stack.
  [[nodiscard]] TENURE_INLINE bool admit(const void* local) {
    return bounds_.contains(address_of(local)) || admit_in_fake_frame(local);
  }

  [[nodiscard]] os::FakeStack fake_stack() const { return fake_stack_; }
  [[nodiscard]] bool knows_fake_stack() const {
    return fake_stack_ || suspension_.fake_stack || standpoint.fake_stack;
  }
  void forget_fake_stack();  // in a pause

  // A thread's own. False unless it has outgrown its bounds as far as `frame`, which they then take in.
  bool follow_growth(Address frame);

  void suspend() { suspension_ = snapshot_.capture(bounds_); }
  void resume();
  [[nodiscard]] bool is_suspended() const { return suspension_.top != 0; }

  // A Field that an algorithm moved to the stack owns its object. It has no destructor, so it is tracked
  // until it is moved from, overwritten or popped.
  void track_field(Slot slot);

  // In a pause. From `top` up, the least that takes in every Root, null or not, and every tracked Field.
  [[nodiscard]] os::StackBounds part_with_owners(Address top) const;

  enum class Reading : std::uint8_t {
    changes,  // see StackCards
    whole,
    whole_as_owners,
  };

  // In a pause. Appends the words that point into `heap`, and returns how many bytes it could skip.
  std::size_t find_words(Span heap, Reading reading, os::MappedVector<StackWord>& found);

  // Lets inline code write Roots from the page of `frame`, if that is on this stack, up to some way above it.
  // Returns that part, and the rest that has been open below it.
  os::StackBounds open_near(Address frame);

  // No Root is sealed outside it.
  [[nodiscard]] os::StackBounds sealed_part() const { return {lowest_frame_, bounds_.high}; }

  // After a collection has scanned it. `is_open` if a thread can go on to write Roots here.
  void forget_changes(bool is_open) {
    changed_end_ = is_open ? open_end_ : 0;
    if (is_open) stir();
  }

  // The part in use, if it is suspended or unused, and has no owners but sealed Roots. Whatever changes that
  // calls stir().
  [[nodiscard]] os::StackBounds resting_part() const;
  void stir() const;

  std::size_t position = 0;  // among the fibers

  // The C interface's local handles.
  os::MappedVector<void*> locals;

  // Objects whose constructors run here, and that have no Root here. The innermost is last.
  os::MappedVector<void*> unfinished;
  void end_construction(const void* object);

  Standpoint standpoint;  // set for the length of a scan

 private:
  [[nodiscard]] bool admit_in_fake_frame(const void* local);
  [[nodiscard]] Address end_of_changes() const;
  void forget_stale_fields(Address stack_top);
  void scan_after_exit(Span heap, os::MappedVector<StackWord>& found);

  os::StackBounds bounds_;
  Address lowest_frame_ = bounds_.high;
  Address open_end_ = bounds_.high;
  Address changed_end_ = bounds_.high;  // the highest that has been since the last collection
  Standpoint suspension_;
  bool was_warned_of_ = false;
  os::MappedVector<StackWord> fields_;

  // The frames that AddressSanitizer keeps elsewhere, and that have had Roots. A blocked thread may have the
  // only pointer to one in a register.
  os::FakeStack fake_stack_;
  os::MappedVector<Address> fake_frames_;

  Snapshot snapshot_;  // last, since a scan that skips the stack reads all the rest
};

}  // namespace tenure::internal
