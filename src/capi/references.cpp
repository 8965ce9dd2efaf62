// The C interface: references, queues, cleaners and weak maps. Arguments go into Roots before anything
// allocates, since under -XX:-ConservativeStacks nothing else may own them.
#include <algorithm>
#include <chrono>

#include <tenure/cleanup.hpp>
#include <tenure/make.hpp>
#include <tenure/native_memory.hpp>
#include <tenure/reference.hpp>
#include <tenure/weak_map.hpp>

#include "capi/boundary.hpp"

using namespace tenure;
using namespace tenure::capi;

namespace {

// A reference with an attachment, which is what C has in place of a subclass.
template <class Kind>
struct Attached final : Kind {
  Attached(const Root<void>& referent, const Root<ReferenceQueue>& queue, const Root<void>& object)
      : Kind(referent, queue), attachment(object) {}

  Field<void> attachment;
  TENURE_FIELDS(attachment)
};

struct Key {};  // any object
using Map = WeakMap<Key, void>;

Reference& from_c(const tenure_reference* reference) {
  return *reinterpret_cast<Reference*>(const_cast<tenure_reference*>(reference));
}
ReferenceQueue* from_c(tenure_queue* queue) { return reinterpret_cast<ReferenceQueue*>(queue); }
Root<Map> from_c(tenure_weak_map* map) { return reinterpret_cast<Map*>(map); }

tenure_reference* to_c(const Root<Reference>& reference) {
  return reinterpret_cast<tenure_reference*>(reference.get());
}
tenure_cleaner* to_c(const Root<Cleaner>& cleaner) {
  return reinterpret_cast<tenure_cleaner*>(cleaner.get());
}

template <class Use>
void* with_kind(Reference& reference, Use use) {
  switch (reference.strength()) {
    case ReferenceStrength::soft:
      return use(static_cast<Attached<SoftReference<void>>&>(reference));
    case ReferenceStrength::weak:
      return use(static_cast<Attached<WeakReference<void>>&>(reference));
    case ReferenceStrength::phantom:
      return use(static_cast<Attached<PhantomReference<void>>&>(reference));
  }
  __builtin_unreachable();
}

}  // namespace

tenure_reference* tenure_reference_new(tenure_strength strength, void* referent, tenure_queue* queue,
                                       void* attachment) {
  const Root<void> owned_referent(referent);
  const Root<ReferenceQueue> owned_queue(from_c(queue));
  const Root<void> owned_attachment(attachment);
  return guarded_with_heap([&] {
    switch (strength) {
      case TENURE_SOFT:
        return to_c(Root<Reference>(
            make<Attached<SoftReference<void>>>(owned_referent, owned_queue, owned_attachment)));
      case TENURE_WEAK:
        return to_c(Root<Reference>(
            make<Attached<WeakReference<void>>>(owned_referent, owned_queue, owned_attachment)));
      case TENURE_PHANTOM:
        return to_c(Root<Reference>(
            make<Attached<PhantomReference<void>>>(owned_referent, owned_queue, owned_attachment)));
    }
    throw std::invalid_argument("unknown strength of reference");
  });
}

void* tenure_reference_get(tenure_reference* reference) {
  return with_kind(from_c(reference), [](auto& kind) { return kind.get().get(); });
}

void* tenure_reference_attachment(const tenure_reference* reference) {
  return with_kind(from_c(reference), [](auto& kind) { return kind.attachment.get(); });
}

bool tenure_reference_refers_to(const tenure_reference* reference, const void* object) {
  return guarded([&] { return from_c(reference).refers_to(object); });
}

void tenure_reference_clear(tenure_reference* reference) { from_c(reference).clear(); }

bool tenure_reference_enqueue(tenure_reference* reference) { return from_c(reference).enqueue(); }

tenure_reference_state tenure_reference_state_of(const tenure_reference* reference) {
  static_assert(TENURE_INACTIVE == static_cast<int>(Activity::inactive) &&
                TENURE_UNREGISTERED == static_cast<int>(QueueState::unregistered));
  const ReferenceState state = Root<Reference>(&from_c(reference))->state();
  return {static_cast<tenure_activity>(state.activity), static_cast<tenure_queue_state>(state.queue)};
}

tenure_queue* tenure_queue_new() {
  return guarded_with_heap([] { return reinterpret_cast<tenure_queue*>(make<ReferenceQueue>().get()); });
}

tenure_reference* tenure_queue_poll(tenure_queue* queue) {
  return to_c(Root<ReferenceQueue>(from_c(queue))->poll());
}

tenure_reference* tenure_queue_remove(tenure_queue* queue, uint64_t timeout_ms) {
  constexpr auto longest = static_cast<std::uint64_t>(
      std::chrono::floor<std::chrono::milliseconds>(std::chrono::nanoseconds::max()).count());
  return guarded(
      [&] { return to_c(from_c(queue)->remove(std::chrono::milliseconds(std::min(timeout_ms, longest)))); });
}

tenure_cleaner* tenure_cleaner_new(void* object, void (*action)(void*), void* context) {
  const Root<void> owner(object);
  return guarded([&] {
    required(object, "the object");
    return to_c(Cleaner::create(owner, [run = required(action, "the action"), context] { run(context); }));
  });
}

void tenure_cleaner_clean(tenure_cleaner* cleaner) {
  Root<Cleaner>(reinterpret_cast<Cleaner*>(cleaner))->clean();
}

tenure_weak_map* tenure_weak_map_new() {
  return guarded_with_heap([] { return reinterpret_cast<tenure_weak_map*>(make<Map>().get()); });
}

bool tenure_weak_map_put(tenure_weak_map* map, void* key, void* value) {
  return guarded([&] {
    if (value != nullptr &&
        (!detail::is_in_heap(value) || detail::address_of(value) % detail::word_size != 0))
      throw std::invalid_argument("the value does not name a managed object");
    from_c(map)->put(static_cast<Key*>(key), value);
  });
}

void* tenure_weak_map_get(tenure_weak_map* map, void* key) {
  return guarded([&] { return from_c(map)->get(static_cast<Key*>(key)).get(); });
}

bool tenure_weak_map_remove(tenure_weak_map* map, void* key) {
  return guarded([&] { return static_cast<bool>(from_c(map)->erase(static_cast<Key*>(key))); });
}

size_t tenure_weak_map_size(tenure_weak_map* map) { return from_c(map)->size(); }

tenure_cleaner* tenure_declare_native_bytes(void* object, size_t bytes) {
  const Root<void> owner(object);
  return guarded([&] {
    required(object, "the object");
    return to_c(declare_native_bytes(owner, bytes));
  });
}
