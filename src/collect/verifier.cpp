#include "collect/verifier.hpp"

#include <algorithm>

#include "heap/scan.hpp"
#include "os/report.hpp"
#include "roots/root_set.hpp"

namespace tenure::internal {
namespace {

// Borrows the mark bitmap to record where objects start. Even the dead are checked: until a collection
// frees them, a card or a stale seal can still lead to them.
class Verifier {
 public:
  Verifier(Spaces& spaces, const char* when) : spaces_(spaces), when_(when) {}

  void run() {
    spaces_.regions.for_each([&](RegionIndex region, RegionKind kind) {
      if (holds_movable(kind)) check_walkable(spaces_.regions.span_of(region));
    });
    spaces_.for_each_object([&](const Object* object) { check_header(object); });
    spaces_.for_each_object(
        [&](const Object* object) { for_each_slot(object, [&](Slot slot) { check_field(object, slot); }); });
    for (const RootKind kind : root_kinds)
      RootSet::get().for_each_cell(kind, CollectionKind::full, [&](Slot slot) { check_root(slot); });
    check_residents();
    spaces_.regions.for_each([&](RegionIndex region, RegionKind /*kind*/) {
      spaces_.marks.clear(spaces_.regions.span_of(region));
    });
  }

 private:
  void require(bool condition, const Object* object, const char* problem) const {
    if (condition) return;
    os::fatal("heap verification failed %s: %.*s at %p %s", when_, TENURE_TEXT(object->type().name()),
              object->payload(), problem);
  }

  void check_readable(const Object* object) const {
    const Header header = object->header();
    if (header.is_forwarded() || (!header.is_filler() && header.type().info == nullptr)) {
      os::fatal("heap verification failed %s: the header before %p was overwritten", when_,
                object->payload());
    }
  }

  // walk() relies on each header before it shows the object to anyone.
  void check_walkable(Span region) const {
    for (Address start = region.begin; start < region.end; start = Object::at(start)->extent().end)
      check_readable(Object::at(start));
  }

  void check_header(const Object* object) {
    check_readable(object);
    const Header header = object->header();
    const RegionKind kind = spaces_.regions.kind_at(object->start());
    const Span extent = object->extent();
    require(!header.is_pinned() && !header.is_awaited(), object, "is still pinned or awaited");
    require(header.is_old() || may_hold_young(kind), object, "is young in an old region");
    require(!header.is_old() || header.stamp() == Stamp::none, object, "is old but stamped");
    require(spaces_.marks.try_mark(object->start(), MarkBitmap::smallest_object, false), object,
            "is still marked");
    if (holds_movable(kind)) {
      require(extent.end <= align_up(extent.begin + 1, region_size), object, "crosses the end of its region");
    } else {
      require(extent.size() <= spaces_.fixed.footprint(object), object, "is larger than its place");
    }
    if (kind == RegionKind::old) {
      for (Address card = align_up(extent.begin, card_size); card < extent.end; card += card_size) {
        require(spaces_.cards.covering_start(card) == extent.begin, object,
                "is not recorded for a card that it covers");
      }
    }
    if (kind == RegionKind::nursery && header.is_old()) ++old_in_nursery_;
  }

  // Null unless `pointer` names an object that may be alive.
  [[nodiscard]] const Object* target_of(const void* pointer) const {
    const Object* const target = spaces_.object_named_by(pointer);
    if (target == nullptr || target->start() % word_size != 0 || !spaces_.marks.is_marked(target->start()))
      return nullptr;
    return target->header().phase() != Phase::doomed ? target : nullptr;
  }

  void check_field(const Object* holder, Slot slot) const {
    const auto fail = [&](const char* problem) {
      os::fatal("heap verification failed %s: the Field at offset %zu of %.*s at %p holds %p, which %s",
                when_, slot.address() - address_of(holder->payload()), TENURE_TEXT(holder->type().name()),
                holder->payload(), slot.load(), problem);
    };
    if (!holder->extent().contains(slot.address())) fail("is not stored in the object that traces it");
    if (!spaces_.regions.contains(untagged(slot.load()))) return;
    const Object* const target = target_of(slot.load());
    if (target == nullptr)
      fail("is not a live object: it was borrowed after its last owner died, or is a member or an element");
    const bool needs_card = holder->header().is_old() && !target->header().is_old() &&
                            spaces_.regions.kind_at(holder->start()) != RegionKind::nursery;
    if (needs_card && !spaces_.cards.is_dirty(slot.address()))
      fail("is young and was stored without the write barrier, perhaps by memcpy");
  }

  void check_root(Slot slot) const {
    if (!spaces_.regions.contains(untagged(slot.load()))) return;
    const Object* const target = target_of(slot.load());
    if (target == nullptr) {
      os::fatal("heap verification failed %s: the Root at %p holds %p, which is not a live object", when_,
                static_cast<void*>(slot.word<WideWord>()), slot.load());
    }
    require(target->header().is_old() || RootSet::is_remembered(slot), target,
            "is young, but its Root is in a clean chunk");
  }

  void check_residents() const {
    const auto listed = std::ranges::count_if(
        spaces_.moving.residents(), [](const Object* resident) { return resident->header().is_old(); });
    if (listed != old_in_nursery_) {
      os::fatal("heap verification failed %s: the nursery has %td old objects but lists %td", when_,
                old_in_nursery_, listed);
    }
  }

  Spaces& spaces_;
  const char* when_;
  std::ptrdiff_t old_in_nursery_ = 0;
};

}  // namespace

void verify_heap(Spaces& spaces, const char* when) { Verifier(spaces, when).run(); }

}  // namespace tenure::internal
