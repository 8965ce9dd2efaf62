#pragma once

#include <array>
#include <cstdint>

#include <tenure/reference.hpp>
#include <tenure/tracer.hpp>

#include "collect/ephemeron_table.hpp"
#include "collect/work_exchange.hpp"
#include "heap/object.hpp"
#include "os/mapped_vector.hpp"

namespace tenure::internal {

// How the workers of a trace treat what is less than strong. It changes only between runs.
struct Discovery {
  // Off while tracing from finalizable objects, for whom everything they hold stays intact.
  bool is_on = true;
  // A soft reference with this timestamp or a later one keeps its referent...
  std::int64_t oldest_kept_timestamp = 0;
  // ...at once, unless memory may be short.
  bool rations_soft = false;
  EphemeronTable ephemerons;
};

// Weak things that a worker met before their target was known to be alive. They are settled when tracing
// ends, without reading their slots again.
struct Discovered {
  std::array<os::MappedVector<Reference*>, 3> references;  // by strength
  os::MappedVector<Reference*> wanted_soft;                // to be kept if there is room
  os::MappedVector<Link> weak_slots;
  os::MappedVector<EphemeronSlots> ephemerons;

  os::MappedVector<Reference*>& of(ReferenceStrength strength) {
    return references[static_cast<std::size_t>(strength)];
  }

  void reset() {
    for (os::MappedVector<Reference*>& list : references) list.reset();
    wanted_soft.reset();
    weak_slots.reset();
    ephemerons.reset();
  }
};

// One thread's part in a trace. visit() makes a slot's target live, perhaps later, by way of `stack`.
class alignas(64) TraceWorker : public LinkTracer {
 public:
  static constexpr std::size_t batch_size = 512;
  static constexpr bool decides_what_lives = true;  // for scan_range

  explicit TraceWorker(const Discovery& discovery) : discovery_(discovery) {}
  virtual ~TraceWorker() = default;

  // Works off up to batch_size entries, and returns how many.
  virtual std::size_t trace_batch() = 0;

  void keep_weakly(Link link) final;
  void keep_ephemeron(const EphemeronSlots& ephemeron) final;
  void visit_reference(Reference& reference, Slot referent) final;

  std::size_t index = 0;
  WorkStack stack;
  bool shared = false;  // other workers are tracing too, so claiming an object takes a lock
  Discovered discovered;
  std::size_t reached_bytes = 0;  // in a full collection

 protected:
  // For the worker that claimed the object.
  void release_ephemerons(Object* awaited);

 private:
  const Discovery& discovery_;
};

}  // namespace tenure::internal
