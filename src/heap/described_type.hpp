#pragma once

#include <memory>
#include <span>

#include <tenure/detail/type_info.hpp>
#include <tenure/runtime_type.hpp>

#include "heap/object.hpp"

namespace tenure::internal {

// A visitor that is given a slot with what was read there. The program may overwrite it meanwhile, and a
// second reading could find a number where the first has found a pointer.
template <class Visitor>
concept TakesTargets = requires(Visitor& visitor, Slot slot) { visitor.keep({Address{}, slot}); };

// The TypeInfo of a type described at run time. Its functions interpret the description.
struct DescribedType : detail::TypeInfo {
  // Throws std::invalid_argument.
  explicit DescribedType(TypeDescription given);
  DescribedType(const DescribedType&) = delete;
  DescribedType& operator=(const DescribedType&) = delete;
  ~DescribedType() {
    if (on_unload != nullptr) on_unload(context);
  }

  static const DescribedType& of(const void* object) {
    return static_cast<const DescribedType&>(*Object::of_payload(object)->type().info);
  }

  // Null unless it is described, and has no hook. Each slot then speaks for itself, whatever the program
  // does.
  static const DescribedType* if_listed_whole(const detail::TypeInfo& info) {
    const auto* const type = info.is_described ? static_cast<const DescribedType*>(&info) : nullptr;
    return type != nullptr && !type->description.trace ? type : nullptr;
  }

  // What `trace` and `trace_elements` do.
  template <class Visitor>
  TENURE_INLINE void trace_fixed_part(void* object, Visitor& visitor) const {
    trace_listed(object, visitor);
    if (description.trace) call_trace_hook(object, visitor);
  }
  template <class Visitor>
  TENURE_INLINE void trace_listed(void* object, Visitor& visitor) const {
    trace_slots(address_of(object), description.slots, visitor);
  }
  template <class Visitor>
  TENURE_INLINE void trace_trailing(void* object, std::size_t first, std::size_t last,
                                    Visitor& visitor) const {
    const std::span slots(description.element_slots);
    const Address elements = address_of(object) + size;
    const std::size_t stride = element_size;
    if (slots.empty()) return;
    for (std::size_t index = first; index < last; ++index)
      trace_slots(elements + index * stride, slots, visitor);
  }

  const TypeDescription description;
  bool has_weak_slots = false;
  std::shared_ptr<CleanupQueue::State> cleanup_queue;  // may be null

  // For C, whose callbacks own no context.
  void (*on_unload)(void* context) = nullptr;
  void* context = nullptr;

 private:
  template <class Visitor>
  TENURE_INLINE static void trace_slots(Address base, std::span<const SlotDescription> slots,
                                        Visitor& visitor) {
    for (const SlotDescription& slot : slots) {
      const Slot word = Slot::at<WideWord>(base + slot.offset);
      const void* const value = word.load(__ATOMIC_ACQUIRE);
      if (!slot.encoding.holds_pointer(address_of(value))) continue;
      if constexpr (TakesTargets<Visitor>) {
        slot.is_weak ? visitor.keep_weakly({untagged(value), word}) : visitor.keep({untagged(value), word});
      } else {
        slot.is_weak ? visitor.visit_weak(word) : visitor.visit(word);
      }
    }
  }

  static void call_trace_hook(void* object, Tracer& tracer);
};

// With the WorldLock, outside a pause. Frees the types that collections have unloaded.
void free_unloaded_types();

// With the WorldLock, while there is no heap and so no instance.
void free_released_types();

// Freeing a type destroys its callbacks, which may own other types.
bool is_freeing_types();

}  // namespace tenure::internal
