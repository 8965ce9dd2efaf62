#include "threads/stack.hpp"

#include <algorithm>
#include <span>
#include <utility>

#include "heap/slot_clearing.hpp"
#include "os/report.hpp"
#include "threads/stack_cards.hpp"

namespace tenure::internal {
namespace {

using detail::NarrowWord;
using Claim = StackWord::Claim;

// Roots in frames further up than this take the slow path.
constexpr std::size_t open_size = 64 * kib;

template <class Word = Address>
TENURE_UNINSTRUMENTED Word read_word(Address address) {
  return *reinterpret_cast<const volatile Word*>(address);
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

bool borrows(const StackWord& word) { return word.claim == Claim::borrows; }

void make_owners(std::span<StackWord> words) {
  for (StackWord& word : words) {
    if (borrows(word)) word.claim = Claim::owns;
  }
}

struct Scanner {
  void add(Address word, Address value, Claim claim) const {
    const Slot holder = claim != Claim::borrows ? Slot::at<WideWord>(word) : Slot();
    found.push_back({without_high_tag(value), holder, holds && claim != Claim::watches ? Claim::holds : claim,
                     place_of_all != 0 ? place_of_all : word});
  }

  // A Field's code, and the offset that lies between that and the address.
  void add_other_forms(Address value) const {
    const auto decoded = [](Address code) {
      return address_of(NarrowWord::decode(static_cast<NarrowWord::Bits>(code)));
    };
    for (const Address form : {decoded(value), decoded(value >> 32), tenure_heap.field_base + value}) {
      if (form - heap.begin <= heap.size()) found.push_back({form, {}, Claim::holds});
    }
  }

  // The last of the words may begin a Root that ends beyond `end`, which is within `memory`.
  TENURE_UNINSTRUMENTED void scan(os::StackBounds memory, const os::FakeStack& fake_stack,
                                  Address end = ~Address{0}) const {
    for (Address word = memory.low; word < end && word < memory.high; word += word_size) {
      const Address value = *reinterpret_cast<const volatile Address*>(word);
      if (value == 0) continue;
      if (points_into(heap, value)) {
        add(word, value, word + word_size < memory.high ? claim_of(word) : Claim::borrows);
        continue;
      }
      if (has_narrow_fields && holds) add_other_forms(value);
      if (fake_stack) scan_fake_frame(fake_stack, value);
    }
  }

  // All below `changed_end`, and from there on what has a dirty card. Returns how many bytes that leaves out.
  [[nodiscard]] std::size_t scan_changes(os::StackBounds memory, const os::FakeStack& fake_stack,
                                         Address changed_end) const {
    scan(memory, fake_stack, changed_end);
    std::size_t skipped = 0;
    for (Address part = std::max(memory.low, changed_end); part < memory.high;) {
      const Address end = std::min(align_up(part + 1, StackCards::card_size), memory.high);
      if (stack_cards.is_dirty(part)) {
        scan({part, memory.high}, fake_stack, end);
      } else {
        skipped += end - part;
      }
      part = end;
    }
    return skipped;
  }

  void scan_fake_frame(const os::FakeStack& fake_stack, Address address) const {
    if (const std::optional<os::StackBounds> frame = fake_stack.frame_at(address)) scan(*frame, {});
  }

  Span heap;
  bool holds;
  os::MappedVector<StackWord>& found;
  Address place_of_all = 0;  // for registers
};

}  // namespace

bool StackWord::clear_holder() const { return clear_if_names(holder, value & TENURE_ADDRESS_MASK); }

__attribute__((noinline)) Standpoint Snapshot::capture(const os::StackBounds& bounds) {
  __builtin_unwind_init();  // saves every callee-saved register in this frame
  const Address top = copy_top(bounds);
  return {top, {address_of(top_copy_.begin()), address_of(top_copy_.end())}, os::FakeStack::of_this_thread()};
}

__attribute__((noinline)) TENURE_UNINSTRUMENTED Address Snapshot::copy_top(const os::StackBounds& bounds) {
  const auto top = reinterpret_cast<Address>(__builtin_frame_address(0));
  Address word = top;
  for (Address& copy : top_copy_) {
    copy = word < bounds.high ? *reinterpret_cast<const volatile Address*>(word) : 0;
    word += word_size;
  }
  return top;
}

bool Stack::admit_in_fake_frame(const void* local) {
  const os::FakeStack fake_stack = os::FakeStack::of_this_thread();
  const std::optional<os::StackBounds> frame = fake_stack.frame_at(address_of(local));
  if (!frame) return false;
  fake_stack_ = fake_stack;
  while (!fake_frames_.empty() && !fake_stack_.frame_at(fake_frames_.back())) fake_frames_.pop_back();
  if (std::ranges::find(fake_frames_, frame->low) == fake_frames_.end()) fake_frames_.push_back(frame->low);
  return true;
}

void Stack::forget_fake_stack() {
  fake_stack_ = suspension_.fake_stack = standpoint.fake_stack = {};
  fake_frames_.clear();
  fields_.erase_if([&](const StackWord& field) { return !bounds_.contains(field.holder.address()); });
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

// For a fiber that is neither running nor suspended. Most likely it has returned, and is then as good as new.
// Owners on it are not fatal, since it may have ended by switching away for good. But if it resumes, it had
// registers that no scan saw.
void Stack::scan_after_exit(Span heap, os::MappedVector<StackWord>& found) {
  const os::StackBounds owners = part_with_owners(lowest_frame_);
  if (owners.low == owners.high && locals.empty()) {
    lowest_frame_ = bounds_.high;
    return;
  }
  const std::size_t first = found.size();
  Scanner{heap, false, found}.scan(sealed_part(), {});
  if (locals.empty() && std::all_of(found.begin() + first, found.end(), borrows)) return;
  if (std::exchange(was_warned_of_, true)) return;
  os::warn(
      "the fiber whose stack starts at %#zx was left unannounced, with Roots or local handles on it. If it "
      "will resume, put a tenure::FiberSwitch, or in C tenure_fiber_suspend, around each switch: its "
      "pointers may dangle. If it has ended, unregister its stack.",
      bounds_.low);
}

os::StackBounds Stack::part_with_owners(Address top) const {
  os::StackBounds part{bounds_.high - word_size, 0};
  const auto take_in = [&](Address owner) {
    part = {std::min(part.low, owner), std::max(part.high, owner + sizeof(detail::RootCell))};
  };
  for (Address word = align_down(top, word_size); word + word_size < bounds_.high; word += word_size) {
    if (claim_of(word) != Claim::borrows) take_in(word);
  }
  for (const StackWord& field : fields_) {
    if (bounds_.contains(field.holder.address())) take_in(field.holder.address());
  }
  return {part.low, std::clamp(part.high, part.low, bounds_.high)};
}

// Any that follow it were left by longjmp.
void Stack::end_construction(const void* object) {
  unfinished.truncate(static_cast<std::size_t>(std::ranges::find(unfinished, object) - unfinished.begin()));
}

void Stack::resume() {
  suspension_ = {};
  stir();
}

os::StackBounds Stack::resting_part() const {
  if (!fields_.empty() || !locals.empty() || !unfinished.empty() || suspension_.fake_stack || fake_stack_)
    return {};
  if (is_suspended()) return {suspension_.top, bounds_.high};
  return lowest_frame_ == bounds_.high ? os::StackBounds{bounds_.high - word_size, bounds_.high}
                                       : os::StackBounds{};
}

void Stack::stir() const { stack_cards.dirty(bounds_.high - 1); }

os::StackBounds Stack::open_near(Address frame) {
  if (bounds_.contains(frame)) {
    lowest_frame_ = std::min(lowest_frame_, std::max(bounds_.low, align_down(frame, StackCards::card_size)));
    open_end_ = std::min(bounds_.high, align_up(frame + open_size, StackCards::card_size));
  }
  changed_end_ = std::max(changed_end_, open_end_);
  stir();
  return {std::min(lowest_frame_, open_end_ - word_size), open_end_};
}

// A thread may have returned from far without touching a Root, and hold pointers all the same.
Address Stack::end_of_changes() const {
  if (fake_stack_) return bounds_.high;
  return standpoint.top != 0 ? std::max(changed_end_, align_down(standpoint.top, word_size) + open_size)
                             : changed_end_;
}

std::size_t Stack::find_words(Span heap, Reading reading, os::MappedVector<StackWord>& found) {
  const std::size_t first = found.size();
  const Scanner scanner{heap, standpoint.holds, found};
  const Address top = standpoint.top != 0 ? standpoint.top : suspension_.top;
  // AddressSanitizer hides the fake stack from a thread that is in the middle of a switch.
  const os::FakeStack& fake_stack = standpoint.fake_stack ? standpoint.fake_stack : suspension_.fake_stack;
  const Address floor = standpoint.floor != 0 ? std::min(standpoint.floor, top) : top;
  Scanner{heap, false, found}.scan({align_down(floor, word_size), align_down(top, word_size)}, {});
  found.truncate(
      static_cast<std::size_t>(std::remove_if(found.begin() + first, found.end(), borrows) - found.begin()));
  const Address changed_end = reading == Reading::changes && !fake_stack ? end_of_changes() : bounds_.high;
  std::size_t skipped = 0;
  const Scanner register_scanner{heap, standpoint.holds, found, top};
  register_scanner.scan(standpoint.registers, fake_stack);
  if (top != 0) {
    if (changed_end != 0 || stack_cards.is_dirty(top))
      register_scanner.scan(suspension_.registers, fake_stack);
    skipped = scanner.scan_changes(
        {align_down(top, word_size), standpoint.bottom != 0 ? standpoint.bottom : bounds_.high}, fake_stack,
        changed_end);
    if (standpoint.registers.high == 0 && !is_suspended()) {
      for (const Address frame : fake_frames_) scanner.scan_fake_frame(fake_stack_, frame);
    }
    forget_stale_fields(floor);
  } else if (lowest_frame_ != bounds_.high) {
    scan_after_exit(heap, found);
  }
  if (reading == Reading::whole_as_owners) make_owners(std::span(found).subspan(first));
  for (const StackWord& field : fields_) add_if_in(heap, field.value, field.holder, found);
  for (void*& local : locals) add_if_in(heap, address_of(local), &local, found);
  for (void*& object : unfinished) add_if_in(heap, address_of(object), &object, found);
  return skipped;
}

}  // namespace tenure::internal
