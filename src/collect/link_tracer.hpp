#pragma once

#include <tenure/tracer.hpp>

#include "collect/link.hpp"

namespace tenure::internal {

struct EphemeronSlots {
  Link key;
  Link value;
  std::size_t* cleared;  // may be null
};

// A collection's view of slots, each of which it reads only once.
class LinkTracer : public Tracer {
 public:
  // False if the trace has no reason to read an object at `target`.
  [[nodiscard]] virtual bool may_follow(Address target) const = 0;

  // False if the trace has not reached the target so far. Otherwise the slot is brought up to date. A null,
  // or a target outside the generations being collected, counts as reached.
  virtual bool keep_if_reached(Link link) { return !may_follow(link.target); }

  // As the visits, for slots that have been read.
  virtual void keep(Link link) = 0;
  virtual void keep_weakly(Link link) = 0;
  virtual void keep_ephemeron(const EphemeronSlots& ephemeron) = 0;

  void visit_tagged(Slot slot, const Encoding& encoding) final {
    const void* const word = slot.load(__ATOMIC_ACQUIRE);
    if (encoding.holds_pointer(address_of(word))) keep({untagged(word), slot});
  }
  void visit_weak(Slot slot) final { keep_weakly(link_in(slot)); }
  void visit_ephemeron(Slot key, Slot value, std::size_t* cleared) final {
    keep_ephemeron({link_in(key), link_in(value), cleared});
  }

 protected:
  using Tracer::Tracer;
  LinkTracer(const LinkTracer&) = default;
  LinkTracer& operator=(const LinkTracer&) = default;
  ~LinkTracer() = default;
};

}  // namespace tenure::internal
