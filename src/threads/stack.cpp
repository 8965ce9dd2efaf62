#include "threads/stack.hpp"

#include <algorithm>
#include <utility>

#include "os/report.hpp"

namespace tenure::internal {
namespace {

using detail::NarrowWord;
using Claim = StackWord::Claim;

template <class Word = Address>
TENURE_UNINSTRUMENTED Word read_word(Address address) {
  return *reinterpret_cast<const volatile Word*>(address);
}

template <class Word>
TENURE_UNINSTRUMENTED void clear_word(Address address) {
  *reinterpret_cast<Word*>(address) = {};
}

Address read_slot(Slot slot) {
  return slot.is_narrow() ? address_of(NarrowWord::decode(read_word<NarrowWord::Bits>(slot.address())))
                          : read_word(slot.address());
}

Claim claim_of(Address word) {
  const auto next = static_cast<std::intptr_t>(read_word(word + word_size));
  if (next == detail::RootCell::seal_for(word, detail::RootKind::strong)) return Claim::owns;
  return next == detail::RootCell::seal_for(word, detail::RootKind::weak) ? Claim::watches : Claim::borrows;
}

// Or just past its end, as an end() pointer may.
bool points_into(Span heap, Address word) { return without_high_tag(word) - heap.begin <= heap.size(); }

void add_if_in(Span heap, Address word, Slot holder, os::MappedVector<StackWord>& found) {
  if (points_into(heap, word)) found.push_back({without_high_tag(word), holder, Claim::owns});
}

void add_word(Address word, Address value, Claim claim, os::MappedVector<StackWord>& found) {
  const Slot holder = claim != Claim::borrows ? Slot::at<WideWord>(word) : Slot();
  found.push_back({without_high_tag(value), holder, claim});
}

TENURE_UNINSTRUMENTED void scan(os::StackBounds memory, const os::FakeStack& fake_stack, Span heap,
                                os::MappedVector<StackWord>& found) {
  for (Address word = memory.low; word < memory.high; word += word_size) {
    const Address value = *reinterpret_cast<const volatile Address*>(word);
    if (points_into(heap, value)) {
      add_word(word, value, word + word_size < memory.high ? claim_of(word) : Claim::borrows, found);
    } else if (fake_stack) {
      if (const std::optional<os::StackBounds> frame = fake_stack.frame_at(value))
        scan(*frame, {}, heap, found);
    }
  }
}

}  // namespace

void clear_stack_slot(Slot slot) {
  slot.is_narrow() ? clear_word<NarrowWord::Bits>(slot.address())
                   : clear_word<WideWord::Bits>(slot.address());
}

__attribute__((noinline)) void Snapshot::capture(const os::StackBounds& bounds) {
  __builtin_unwind_init();  // saves every callee-saved register in this frame
  copy_top(bounds);
  fake_stack_ = os::FakeStack::of_this_thread();
}

__attribute__((noinline)) TENURE_UNINSTRUMENTED void Snapshot::copy_top(const os::StackBounds& bounds) {
  top_ = address_of(__builtin_frame_address(0));
  Address word = top_;
  for (Address& copy : top_copy_) {
    copy = word < bounds.high ? *reinterpret_cast<const volatile Address*>(word) : 0;
    word += word_size;
  }
}

bool Stack::contains(const void* pointer) const {
  return bounds_.contains(address_of(pointer)) ||
         os::FakeStack::of_this_thread().frame_at(address_of(pointer));
}

bool Stack::follow_growth(Address frame) {
  const std::optional<os::StackBounds> grown = os::grown_stack(bounds_, frame);
  if (grown) bounds_ = *grown;
  return grown.has_value();
}

void Stack::track_field(Slot slot) {
  forget_stale_fields(address_of(__builtin_frame_address(0)));
  if (const void* const object = slot.load()) fields_.push_back({address_of(object), slot, Claim::owns});
}

void Stack::forget_stale_fields(Address stack_top) {
  fields_.erase_if([&](const StackWord& field) {
    const Address slot = field.holder.address();
    const bool popped = bounds_.contains(slot) && slot < stack_top;
    return popped || read_slot(field.holder) != field.value;
  });
}

// Not fatal: a fiber may end by switching away for good. But one that resumes had registers that no scan saw.
void Stack::warn_of_unannounced_exit() {
  if (std::exchange(was_warned_of_, true)) return;
  os::warn(
      "the fiber whose stack starts at %#zx was left unannounced, with Roots or local handles on it. If it "
      "will resume, put a tenure::FiberSwitch, or in C tenure_fiber_suspend, around each switch: its "
      "pointers may dangle. If it has ended, unregister its stack.",
      bounds_.low);
}

void Stack::find_words(Span heap, bool all_own, os::MappedVector<StackWord>& found) {
  const std::size_t first = found.size();
  const Snapshot* const snapshot = stopped_thread == nullptr && is_suspended_ ? &suspension_ : stopped_thread;
  if (snapshot != nullptr) {
    // AddressSanitizer hides the fake stack from a thread that is in the middle of a switch.
    const os::FakeStack& fake_stack =
        is_suspended_ && !snapshot->fake_stack_ ? suspension_.fake_stack_ : snapshot->fake_stack_;
    const auto& copy = snapshot->top_copy_;
    scan({address_of(copy.begin()), address_of(copy.end())}, fake_stack, heap, found);
    scan({snapshot->top_, bounds_.high}, fake_stack, heap, found);
    forget_stale_fields(snapshot->top_);
  } else if (has_been_used) {
    // A fiber that has returned, most likely. But it may have been left without a FiberSwitch.
    scan(bounds_, {}, heap, found);
    const auto is_root = [](const StackWord& word) { return word.claim != Claim::borrows; };
    if (!locals.empty() || std::any_of(found.begin() + first, found.end(), is_root))
      warn_of_unannounced_exit();
  }
  for (std::size_t index = first; all_own && index < found.size(); ++index) {
    if (found[index].claim == Claim::borrows) found[index].claim = Claim::owns;
  }
  for (const StackWord& field : fields_) add_if_in(heap, field.value, field.holder, found);
  for (void*& local : locals) add_if_in(heap, address_of(local), &local, found);
}

}  // namespace tenure::internal
