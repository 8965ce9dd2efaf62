#include "collect/pins.hpp"

#include <algorithm>
#include <utility>

#include "heap/scan.hpp"
#include "roots/root_set.hpp"
#include "threads/stack_cards.hpp"

namespace tenure::internal {
namespace {

using Claim = StackWord::Claim;

// Reports each place that could be a slot in the parts of an object whose layout varies.
template <class Visit>
class VariableParts final : public Tracer {
 public:
  explicit VariableParts(Visit visit) : Tracer(true), visit_(visit) {}

  void visit(Slot /*slot*/) override {}

 private:
  bool on_variable_layout(Address begin, Address end) override {
    for_each_place({begin, end}, visit_);
    return false;
  }

  Visit visit_;
};

// Of an Array that is being built in steps. Empty for any other object.
Span element_being_built(const Object* object) {
  const Type& type = object->type();
  if (!type.info->counts_built || object->header().phase() != Phase::whole) return {};
  const std::size_t built = load_relaxed(object->length_word(*type.info)[1]);
  if (built == object->length(type)) return {};
  const Address element = object->start() + type.fixed_size + built * type.info->element_size;
  return {align_down(element, word_size), align_up(element + type.info->element_size, word_size)};
}

bool is_being_built(const Object* object) {
  return object->header().is_unfinished() || !element_being_built(object).empty();
}

}  // namespace

void Pins::find(CollectionKind kind, bool moves) {
  words_.reset();
  pinned_.reset();
  owned_.reset();
  unfinished_.reset();
  held_.reset();
  rooted_.reset();
  always_scanned_.reset();
  weak_roots_.reset();

  RootSet::get().for_each_cell(RootKind::pinning, kind, [&](Slot slot) {
    Object* const object = space_.object_named_by(slot.load());
    if (object != nullptr && (kind == CollectionKind::full || !space_.is_old(object))) pin(object, true);
  });
  StackScan scan(space_.regions.used_span(), words_);
  scan.run(kind == CollectionKind::young && !moves ? StackScan::Of::changes : stacks_);
  skipped_bytes_ = scan.skipped();
  resolve_words();
}

void Pins::remember_stacks() const {
  StackScan::forget_changes();
  for (const Address place : always_scanned_) stack_cards.dirty(place);
  for (const Rooted& root : rooted_) {
    if (!space_.is_old(root.object)) stack_cards.dirty(root.place);
  }
}

void Pins::find_again(LinkTracer& trace) {
  trace_ = &trace;
  owned_.clear();
  if (stacks_ == StackScan::Of::ending_program) return;
  StackScan{space_.regions.used_span(), words_}.run(StackScan::Of::stirred_threads);
  words_.erase_if([](const StackWord& word) { return word.claim == Claim::watches; });
  resolve_words();
  owned_.erase_if([&](const Object* object) { return is_reached(object); });
}

bool Pins::is_reached(const Object* object) const {
  return trace_->keep_if_reached({address_of(object->payload())});
}

void Pins::release() {
  for (Object* object : pinned_) object->set_age_and_pin(object->header().with_pin(false));
}

void Pins::remember_stores_to_come() const {
  for (const Object* object : unfinished_) space_.cards.dirty(object->extent());
  for (const Held& held : held_) space_.cards.dirty(held.range);
  for (const Mutator* mutator : World::get().mutators()) {
    const Span fields = mutator->allocator.expected_fields();
    const Span used = space_.regions.used_span();
    if (used.contains(fields.begin)) space_.cards.dirty({fields.begin, std::min(fields.end, used.end)});
  }
}

// One word can lead to more. A variant or a hook may hide a Field that has just been set, so in an object
// that is held, whatever could be one counts.
void Pins::resolve_words() {
  const std::size_t earlier = held_.size();
  while (!words_.empty()) resolve(words_.pop_back());

  const std::span fresh = std::span(held_).subspan(earlier);
  const auto bounds = [](const Held& held) { return std::pair(held.range.begin, held.range.end); };
  std::ranges::sort(fresh, {}, bounds);
  const auto is_same = [&](const Held& left, const Held& right) { return bounds(left) == bounds(right); };
  // NOLINTNEXTLINE(modernize-use-ranges): clang 14 cannot compile the subrange that it returns
  const auto end = std::unique(fresh.begin(), fresh.end(), is_same);
  held_.truncate(earlier + static_cast<std::size_t>(end - fresh.begin()));
  VariableParts parts([&](Slot slot) { add_word(slot); });
  for (const Held& held : std::span(held_).subspan(earlier))
    scan_range(held.object, held.object->header(), held.range, parts);
  while (!words_.empty()) resolve(words_.pop_back());
}

void Pins::resolve(StackWord word) {
  Object* const object = finder_.containing(word.value);
  if (word.claim == Claim::builds) {
    if (object != nullptr && is_reached(object)) add_slots_of_built(object);
    return;
  }

  const auto claim = [&](Object* target, Claim how) {
    pin(target, how == Claim::owns || how == Claim::holds);
    if (how == Claim::holds) hold(target, word.value);
    if (word.place == 0) return;
    if (how == Claim::watches || is_being_built(target)) always_scanned_.push_back(word.place);
    if (word.holder && (how == Claim::owns || how == Claim::holds)) rooted_.push_back({target, word.place});
  };
  // An end() pointer belongs to the object before it.
  Object* const before = word.holder.is_narrow() ? nullptr : finder_.containing(word.value - 1);
  if (before != nullptr && before != object) claim(before, word.holder ? Claim::borrows : word.claim);

  if (object == nullptr || (word.holder.is_narrow() && !ObjectFinder::may_name(object, word.value))) return;
  claim(object, word.claim);
  if (word.claim == Claim::watches) weak_roots_.push_back(word);
}

void Pins::pin(Object* object, bool owns) {
  const Header header = object->header();
  if (!header.is_pinned()) {
    object->set_age_and_pin(header.with_pin(true));
    pinned_.push_back(object);
    if (header.is_unfinished()) {
      unfinished_.push_back(object);
      add_words_of(object);
      owns = true;  // even if longjmp has left its constructor: the rest of the collection reads it
    } else if (const Span element = element_being_built(object); !element.empty()) {
      held_.push_back({object, element});
      for_each_possible_slot(object, element, [&](Slot slot) { add_word(slot); });
    }
  }
  if (owns) owned_.push_back(object);
}

// Of a long array, only the elements near the address.
void Pins::hold(const Object* object, Address address) {
  Span range = object->extent();
  if (!object->type().traced_by_code) {
    range.end = std::min(range.end, address_of(object->payload()) + detail::mask_length * word_size);
  } else if (object->type().traces_in_slices()) {
    constexpr std::size_t reach = 256;
    const Address near = align_down(address, reach);
    range = {std::max(range.begin, near - reach), std::min(range.end, near + 2 * reach)};
  }
  held_.push_back({object, range});
}

void Pins::add_slots_of_built(const Object* object) {
  if (object->header().is_unfinished()) return add_words_of(object);
  if (object->header().phase() == Phase::whole)
    object->type().for_each_masked(object->payload(), [&](Slot slot) { add_word(slot); });
}

// Its trace hook may not be safe to call yet, so each word counts as a Root.
void Pins::add_words_of(const Object* object) {
  for_each_possible_slot(object, whole_object, [&](Slot slot) { add_word(slot); });
}

void Pins::add_word(Slot slot) {
  const Address value = without_high_tag(address_of(slot.load()));
  if (space_.regions.contains(value)) words_.push_back({value, slot, Claim::owns});
}

}  // namespace tenure::internal
