#include "collect/verifier.hpp"

#include <algorithm>

#include "heap/scan.hpp"
#include "os/report.hpp"
#include "roots/root_set.hpp"

namespace tenure::internal {
namespace {

// Borrows the marks to record every object. Even the dead are checked: until a collection frees them, a card
// or a stale seal can still lead to them.
class Verifier {
 public:
  Verifier(Space& space, const char* when) : space_(space), when_(when) {}

  void run() {
    space_.regions.for_each([&](RegionIndex region, RegionFlags flags) {
      if (flags.has(RegionFlags::young)) return;
      if (!space_.regions.is_unswept(region) && space_.regions.state(region).is_offered) return;
      space_.map_promoted(region);
      space_.marks.table.copy_from(space_.old.table, space_.regions.span_of(region));
    });
    space_.for_each_object([&](const Object* object) { check_header(object); });
    space_.for_each_object(
        [&](const Object* object) { for_each_slot(object, [&](Slot slot) { check_field(object, slot); }); });
    for (const RootKind kind : root_kinds)
      RootSet::get().for_each_cell(kind, CollectionKind::full, [&](Slot slot) { check_root(slot); });
    for (const RootSource::Registration* source : RootSet::get().sources()) {
      SlotVisitor checker([&](Slot slot) { check_target_of_root(slot, source->name.c_str()); });
      source->trace(checker);
    }
    space_.regions.for_each([&](RegionIndex region, RegionFlags /*flags*/) {
      space_.marks.table.copy_from(space_.old.table, space_.regions.span_of(region));
    });
  }

 private:
  void require(bool condition, const Object* object, const char* problem) const {
    if (condition) return;
    os::fatal("heap verification failed %s: %.*s at %p %s", when_, TENURE_TEXT(object->type().name()),
              object->payload(), problem);
  }

  void check_header(const Object* object) {
    const Header header = object->header();
    if (header.is_forwarded() || header.type().info == nullptr)
      os::fatal("heap verification failed %s: the header before %p was overwritten", when_,
                object->payload());

    const RegionFlags flags = space_.regions.flags_at(object->start());
    const Span extent = object->extent();
    const Address start = extent.begin;
    const bool is_old = space_.old.has(start);
    require(!header.is_pinned() && !header.is_awaited(), object, "is still pinned or awaited");
    require(is_old || flags.has(RegionFlags::young), object, "is young in a region that is not");
    require(space_.marks.has(start) == is_old, object, is_old ? "is old but not marked" : "is still marked");
    require(!is_old || !space_.survivors.has(start), object, "is both old and a survivor");
    // A fork or a pause may cut off the thread that was about to anchor it.
    const bool may_be_late = !space_.occupied().has(start) || space_.regions.state_at(start).is_kept;
    require(space_.anchors.has(start) ? header.is_anchored() && flags.has(RegionFlags::anchors)
                                      : !header.is_anchored() || may_be_late,
            object, "disagrees with the map of anchors");
    if (flags.has(RegionFlags::run)) {
      require(run_length_for(extent.size()) == space_.regions.state_at(start).run_length, object,
              "does not fit its run");
    } else {
      require(extent.end <= align_up(start + 1, region_size), object, "crosses the end of its region");
      require(space_.occupied().covering(extent.end - word_size) ==
                  (space_.occupied().has(start) ? object : nullptr),
              object, "does not end where the maps say");
    }
    space_.marks.add(start, mapped_size_of(extent.size()));
  }

  // Null unless `pointer` names an object that may be alive.
  [[nodiscard]] const Object* target_of(const void* pointer) const {
    const Object* const target = space_.object_named_by(pointer);
    if (target == nullptr || !space_.marks.has(target->start()) ||
        space_.marks.object_at(target->start()) != target)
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
    const void* const pointer = slot.load();
    if (!space_.regions.contains(untagged(pointer))) return;
    const Object* const target = target_of(pointer);
    // A thread may be in the middle of changing a variant, or have yet to dirty the card of a new Field.
    if (target == nullptr) {
      if (holder->type().traced_by_code && !World::get().is_quiet()) return;
      fail("is not a live object: it was borrowed after its last owner died, or is a member or an element");
    }
    if (space_.is_old(holder) && !space_.is_old(target) && !space_.is_dirty(holder, slot.address()) &&
        World::get().is_quiet())
      fail("is young and was stored without the write barrier, perhaps by memcpy");
  }

  // `source` is null for a Root. Returns null for a pointer outside the heap.
  const Object* check_target_of_root(Slot slot, const char* source) const {
    const void* const pointer = slot.load();
    if (!space_.regions.contains(untagged(pointer))) return nullptr;
    if (const Object* const target = target_of(pointer)) return target;

    const Object* const around = space_.marks.covering(untagged(pointer));
    const bool is_inside = around != nullptr && around->header().phase() != Phase::doomed;
    const std::string_view type = is_inside ? around->type().name() : "";
    os::fatal("heap verification failed %s: the %s%s%s at %p holds %p, which is not a live object%s%.*s",
              when_, source != nullptr ? "slot of the root '" : "Root", source != nullptr ? source : "",
              source != nullptr ? "'" : "", static_cast<void*>(slot.word<WideWord>()), pointer,
              is_inside ? ": it points into the middle of " : "", TENURE_TEXT(type));
  }

  void check_root(Slot slot) const {
    const Object* const target = check_target_of_root(slot, nullptr);
    require(target == nullptr || space_.is_old(target) || RootSet::is_remembered(slot), target,
            "is young, but young collections skip its Root");
  }

  Space& space_;
  const char* when_;
};

}  // namespace

void verify_heap(Space& space, const char* when) { Verifier(space, when).run(); }

}  // namespace tenure::internal
