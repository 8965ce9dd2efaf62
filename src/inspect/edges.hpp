// Slots as the edges of a graph. Nothing else in this folder reads a slot or is a Tracer.
#pragma once

#include <cstdint>

#include <tenure/reference.hpp>

#include "heap/scan.hpp"
#include "inspect/object_index.hpp"

namespace tenure::internal {

struct Edge {
  enum class Kind : std::uint8_t { strong, ephemeron, soft_referent, weak_referent, phantom_referent, weak };

  Kind kind;
  Address slot;                 // of an ephemeron, its key's
  const Object* target;         // null if the slot names no object
  const Object* key = nullptr;  // of an ephemeron
};

template <class Visit>
class EdgeTracer final : public Tracer {
 public:
  // `holder` is null for roots.
  EdgeTracer(const ObjectIndex& index, const Object* holder, Visit visit)
      : index_(index), holder_(holder), visit_(visit) {}

  void visit(Slot slot) override { report(Edge::Kind::strong, slot); }
  void visit_weak(Slot slot) override { report(Edge::Kind::weak, slot); }
  void visit_reference(Reference& reference, Slot referent) override {
    report(kind_of(reference.strength()), referent);
  }

  void visit_ephemeron(Slot key_slot, Slot value_slot, std::size_t* /*cleared*/) override {
    const Object* const key = target_of(key_slot);
    if (key == nullptr) return;
    if (key == holder_) return visit(value_slot);  // a WeakMap's null key
    visit_weak(key_slot);
    visit_(Edge{Edge::Kind::ephemeron, key_slot.address(), target_of(value_slot), key});
  }

 private:
  static Edge::Kind kind_of(ReferenceStrength strength) {
    if (strength == ReferenceStrength::soft) return Edge::Kind::soft_referent;
    return strength == ReferenceStrength::weak ? Edge::Kind::weak_referent : Edge::Kind::phantom_referent;
  }

  // By the index, since a variant or a hook's object may be in the middle of a change.
  [[nodiscard]] const Object* target_of(Slot slot) const {
    return index_.containing(untagged(slot.load()) - header_size);
  }
  void report(Edge::Kind kind, Slot slot) { visit_(Edge{kind, slot.address(), target_of(slot)}); }

  const ObjectIndex& index_;
  const Object* holder_;
  Visit visit_;
};

// In no particular order. An object in its constructor or destructor has none: see for_each_unfinished_word.
template <class Visit>
void for_each_edge(const ObjectIndex& index, const Object* object, Visit visit) {
  EdgeTracer tracer(index, object, visit);
  scan(object, object->header(), tracer);
}

// Calls visit(address) for whatever may be a pointer in an object that cannot be traced yet.
template <class Visit>
void for_each_unfinished_word(const Object* object, Visit visit) {
  for_each_possible_slot(object, whole_object,
                         [&](Slot slot) { visit(without_high_tag(address_of(slot.load()))); });
}

}  // namespace tenure::internal
