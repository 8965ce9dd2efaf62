#include "threads/fibers.hpp"

#include <stdexcept>

#include <tenure/fiber.hpp>

#include "os/immortal.hpp"
#include "threads/mutator.hpp"
#include "threads/stack_cards.hpp"

namespace tenure {
namespace internal {

Fibers& Fibers::get() {
  static os::Immortal<Fibers> fibers;
  return fibers.value;
}

bool Fibers::add(Stack& stack) {
  const os::StackBounds& bounds = stack.bounds();
  std::map<Address, Stack*> entry{{bounds.high, &stack}};
  const RuntimeCall call;
  const std::lock_guard lock(mutex_);
  const auto above = by_high_end_.upper_bound(bounds.low);
  if (above != by_high_end_.end() && above->second->bounds().low < bounds.high) return false;
  by_high_end_.merge(entry);
  stack.position = entries_.size();
  entries_.push_back({&stack});
  return true;
}

void Fibers::remove(Stack& stack) {
  decltype(by_high_end_)::node_type entry;
  const RuntimeCall call;
  call.mutator().leave(stack);
  const std::lock_guard lock(mutex_);
  entry = by_high_end_.extract(stack.bounds().high);
  entries_.back().stack->position = stack.position;
  entries_[stack.position] = entries_.back();
  entries_.pop_back();
}

bool Fibers::Entry::is_unchanged() const {
  for (Address card = resting.low; card < resting.high; card = align_up(card + 1, StackCards::card_size)) {
    if (stack_cards.is_dirty(card)) return false;
  }
  return resting.high != 0;
}

void Fibers::forget_changes() {
  for (Entry& entry : entries_) {
    if (entry.is_unchanged()) continue;
    entry.stack->forget_changes(false);
    entry.resting = entry.stack->resting_part();
  }
}

Stack* Fibers::find(Address address) {
  const std::lock_guard lock(mutex_);
  const auto above = by_high_end_.upper_bound(address);
  return above != by_high_end_.end() && above->second->bounds().contains(address) ? above->second : nullptr;
}

}  // namespace internal

FiberStack::FiberStack(void* low, std::size_t size) {
  const os::StackBounds bounds{
      .low = detail::align_up(detail::address_of(low), detail::word_size),
      .high = internal::align_down(detail::address_of(low) + size, detail::word_size)};
  if (low == nullptr || bounds.low >= bounds.high)
    throw std::invalid_argument("tenure::FiberStack: the stack is null or empty");
  stack_ = std::make_unique<internal::Stack>(bounds);
  if (!internal::Fibers::get().add(*stack_))
    throw std::invalid_argument("tenure::FiberStack: the stack overlaps a registered one");
}

FiberStack::~FiberStack() { internal::Fibers::get().remove(*stack_); }

FiberSwitch::FiberSwitch() : stack_(internal::suspend_current_stack()) {}

FiberSwitch::~FiberSwitch() { internal::resume_stack(stack_); }

}  // namespace tenure
