// The C interface: types and their instances.
#include <cstddef>
#include <memory>
#include <span>
#include <vector>

#include <tenure/object.hpp>
#include <tenure/runtime_type.hpp>

#include "allocation/runtime_type.hpp"
#include "capi/boundary.hpp"
#include "lifecycle/runtime.hpp"

using namespace tenure;
using namespace tenure::capi;

struct tenure_cleanup_queue : CleanupQueue {};  // NOLINT(readability-identifier-naming): C's name

namespace {

using detail::TypeInfo;

static_assert(offsetof(tenure_type, inline_header) == offsetof(TypeInfo, inline_header) &&
              offsetof(tenure_type, size) == offsetof(TypeInfo, size) &&
              offsetof(tenure_type, element_size) == offsetof(TypeInfo, element_size) &&
              offsetof(tenure_type, length_offset) == offsetof(TypeInfo, length_offset) &&
              offsetof(tenure_type, alignment) == offsetof(TypeInfo, alignment));

internal::DescribedType* described(const tenure_type* type) {
  return static_cast<internal::DescribedType*>(reinterpret_cast<TypeInfo*>(const_cast<tenure_type*>(type)));
}

tenure_type* to_c(const TypeInfo* type) {
  return reinterpret_cast<tenure_type*>(const_cast<TypeInfo*>(type));
}

std::vector<SlotDescription> slots_from_c(const tenure_slot* slots, std::size_t count) {
  std::vector<SlotDescription> result;
  if (count == 0) return result;
  for (const tenure_slot& slot : std::span(required(slots, "a list of slots"), count)) {
    result.push_back(
        {slot.name != nullptr ? slot.name : "", slot.offset, encoding_from_c(&slot.encoding), slot.weak});
  }
  return result;
}

std::function<void(void*)> bind_context(void (*callback)(void*, void*), void* context) {
  if (callback == nullptr) return nullptr;
  return [callback, context](void* object) { callback(object, context); };
}

TypeDescription description_from_c(const tenure_type_description& given) {
  TypeDescription type{.name = required(given.name, "the type's name"),
                       .size = given.size,
                       .alignment = given.alignment != 0 ? given.alignment : detail::word_size,
                       .slots = slots_from_c(given.slots, given.slot_count),
                       .element_size = given.element_size,
                       .length_offset = given.length_offset,
                       .element_slots = slots_from_c(given.element_slots, given.element_slot_count),
                       .finalize = bind_context(given.finalize, given.context),
                       .destroy = bind_context(given.destroy, given.context),
                       .immovable = given.immovable,
                       .cleanup_queue = given.cleanup_queue};
  if (given.trace != nullptr) {
    type.trace = [trace = given.trace, context = given.context](void* object, Tracer& tracer) {
      trace(object, capi::to_c(tracer), context);
    };
  }
  return type;
}

template <void (Tracer::*report)(void*&, const Encoding&)>
void trace_each(tenure_tracer* tracer, void* slots, std::size_t count, const tenure_encoding* c_encoding) {
  const Encoding encoding = encoding_from_c(c_encoding);
  for (void*& slot : std::span(static_cast<void**>(slots), count))
    (reinterpret_cast<Tracer*>(tracer)->*report)(slot, encoding);
}

}  // namespace

void tenure_trace(tenure_tracer* tracer, void* slots, size_t count, const tenure_encoding* encoding) {
  trace_each<&Tracer::strong<void*>>(tracer, slots, count, encoding);
}

void tenure_trace_weak(tenure_tracer* tracer, void* slots, size_t count, const tenure_encoding* encoding) {
  trace_each<&Tracer::weak<void*>>(tracer, slots, count, encoding);
}

tenure_cleanup_queue* tenure_cleanup_queue_new() {
  return guarded([] { return new tenure_cleanup_queue; });
}

size_t tenure_cleanup_queue_run(tenure_cleanup_queue* queue) { return queue->run(); }

void tenure_cleanup_queue_free(tenure_cleanup_queue* queue) { delete queue; }

tenure_type* tenure_type_new(const tenure_type_description* description) {
  return guarded([&] {
    internal::DescribedType* const type =
        internal::load_type(description_from_c(*required(description, "the description")));
    // Only now, so that a failure leaves the context with the caller.
    type->on_unload = description->unload;
    type->context = description->context;
    return to_c(type);
  });
}

void tenure_type_release(tenure_type* type) { internal::release_type(described(type)); }

tenure_type* tenure_type_of(const void* object) {
  const TypeInfo* const type = internal::type_info_of(object);
  return type != nullptr && type->is_described ? to_c(type) : nullptr;
}

const char* tenure_type_name(const tenure_type* type) { return described(type)->description.name.c_str(); }

void* tenure_type_context(const tenure_type* type) { return described(type)->context; }

void* tenure_allocate_slowly(tenure_type* type, size_t length, tenure_site* site) {
  return guarded_with_heap([&] { return internal::allocate_described(*described(type), length, site); });
}

void tenure_note_changed(const void* object) { note_changed(object); }

void tenure_move(void* to, const void* from, size_t bytes) { detail::barrier::copy_range(to, from, bytes); }

uint32_t tenure_identity_hash(const void* object) {
  if (const std::uint32_t hash = tenure_hash_in_header(object)) return hash;
  return guarded([&] { return static_cast<std::uint32_t>(identity_hash(required(object, "the object"))); });
}

tenure_generation tenure_generation_of(const void* object) {
  static_assert(TENURE_OLD - TENURE_EDEN == static_cast<int>(Generation::old));
  if (internal::type_info_of(object) == nullptr) return TENURE_NOT_MANAGED;
  return static_cast<tenure_generation>(TENURE_EDEN + static_cast<int>(generation_of(object)));
}

bool tenure_for_each_object(const tenure_type* type, bool (*visit)(void*, void*), void* context) {
  wipe_dead_frames();
  return guarded_with_heap([&] {
    required(visit, "the callback");
    for (const Root<void>& object : internal::find_instances(described(type))) {
      if (!visit(object.get(), context)) break;
    }
  });
}
