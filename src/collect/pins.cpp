#include "collect/pins.hpp"

#include <algorithm>

#include "heap/scan.hpp"
#include "roots/root_set.hpp"
#include "threads/world.hpp"

namespace tenure::internal {
namespace {

bool may_be_named_by_field(const Object* object, Address address) {
  return address == address_of(object->payload()) || object->header().is_anchored();
}

}  // namespace

void Pins::find(CollectionKind kind) {
  words_.reset();
  pinned_.reset();
  owned_.reset();
  unfinished_.reset();
  weak_roots_.reset();

  find_explicit_pins(kind);
  const Span heap = space_.regions.used_span();
  World::get().find_stack_words(heap, StacksOf::all_but_cleanup_tasks, stack_words_own() && !is_ending_,
                                words_);
  World::get().find_stack_words(heap, StacksOf::cleanup_tasks, stack_words_own(), words_);
  resolve_words();
  for (std::size_t scanned = 0; scanned < unfinished_.size();) {
    while (scanned < unfinished_.size()) add_words_of(unfinished_[scanned++]);
    resolve_words();
  }
}

void Pins::release() {
  for (Object* object : pinned_) object->set_header(object->header().with_pin(false));
}

void Pins::find_explicit_pins(CollectionKind kind) {
  RootSet::get().for_each_cell(RootKind::pinning, kind, [&](Slot slot) {
    if (Object* const object = space_.object_named_by(slot.load())) pin(object, true);
  });
}

// In address order, so that however deep the stacks are, no region is walked twice.
void Pins::resolve_words() {
  std::ranges::sort(words_, {}, &StackWord::value);
  Address walk_start = 0;
  for (const StackWord& word : words_) {
    const bool owns = word.claim == StackWord::Claim::owns;
    // An end() pointer belongs to the object before it.
    Object* const before = find_object(word.value - 1, walk_start);
    if (before != nullptr && !word.holder.is_narrow()) pin(before, owns && !word.holder);
    Address own_walk_start = walk_start;
    Object* const object = find_object(word.value, own_walk_start);
    if (object == nullptr || (word.holder.is_narrow() && !may_be_named_by_field(object, word.value)))
      continue;
    pin(object, owns);
    if (word.claim == StackWord::Claim::watches) weak_roots_.push_back({word.holder, object});
  }
  words_.clear();
}

// Its trace hook may not be safe to call yet, so each word counts as a Root.
void Pins::add_words_of(const Object* object) {
  for_each_possible_slot(object, whole_object, [&](Slot slot) {
    const Address value = without_high_tag(address_of(slot.load()));
    if (space_.regions.contains(value)) words_.push_back({value, slot, StackWord::Claim::owns});
  });
}

Object* Pins::find_object(Address address, Address& walk_start) const {
  Object* const object = space_.object_containing(address, walk_start);
  return object != nullptr && object->header().phase() != Phase::doomed ? object : nullptr;
}

void Pins::pin(Object* object, bool owns) {
  const Header header = object->header();
  if (!header.is_pinned()) {
    object->set_header(header.with_pin(true));
    pinned_.push_back(object);
    if (header.is_unfinished()) {
      unfinished_.push_back(object);
      owns = true;  // even if longjmp has left its constructor: the rest of the collection reads it
    }
  }
  if (owns) owned_.push_back(object);
}

}  // namespace tenure::internal
