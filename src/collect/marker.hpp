#pragma once

#include <atomic>
#include <cstddef>

#include "collect/trace.hpp"
#include "heap/spaces.hpp"

namespace tenure::internal {

// A worker of a full collection's marking. It also promotes what it marks.
class Marker final : public TraceWorker {
 public:
  Marker(Spaces& spaces, const Discovery& discovery)
      : TraceWorker(discovery), kinds_(spaces.regions.kind_map()), spaces_(spaces) {}

  void begin_collection();

  // Returns the young bytes that this worker promoted.
  std::size_t finish();

  TENURE_INLINE void visit(Slot slot) override {
    const Address target = untagged(slot.load());
    const RegionKind kind = kinds_.at(target);
    if (holds_movable(kind)) {
      stack.push_back(target - header_size);
    } else if (kind != RegionKind::free) {
      keep_alive(spaces_.fixed.place_at(target));
    }
  }

  std::size_t trace_batch() override;

  bool keep_if_reached(Slot slot) override {
    const Object* const target = spaces_.object_named_by(slot.load());
    return target == nullptr || spaces_.marks.is_marked(target->start());
  }

  void keep_alive(const Object* object) {
    stack.push_back(object->start() |
                    (holds_movable(kinds_.at(object->start())) ? movable_object : fixed_object));
  }

 private:
  // An entry of the stack is an address with one of these in its low bits.
  enum Tag : std::uint8_t {
    movable_object = 0,
    fixed_object = 1,
    slice = 2,  // the elements of a large array that lie in the region at this address
  };
  static constexpr Address tag_mask = 3;

  void process(Address entry);
  void mark_fixed(Object* object);
  void keep(Object* object, Header header, std::size_t size);
  void keep_with_care(Object* object, Header header);

  const KindMap kinds_;
  Spaces& spaces_;
  bool needs_care_ = false;  // for every object: in an audit, or while types wait to be unloaded
  std::size_t young_bytes_ = 0;
};

}  // namespace tenure::internal
