// The process's table of managed types. A header names its type by an index into it.
#pragma once

#include <array>
#include <cstdint>
#include <mutex>
#include <string_view>

#include <tenure/detail/type_info.hpp>

#include "heap/address.hpp"
#include "os/immortal.hpp"
#include "os/mapped_vector.hpp"

namespace tenure::internal {

enum class TypeIndex : std::uint32_t { filler = 0 };

inline constexpr unsigned type_index_bits = 18;

// Calls visit(address) for the words of a payload whose bits are set. It tests each bit rather than count
// zeroes. The processor can then guess where the slots are, and follow a pointer without waiting for the
// header, the type and the mask.
template <class Word, class Visit>
TENURE_INLINE void for_each_in_mask(std::uint64_t mask, const void* payload, Visit& visit) {
  for (auto* word = static_cast<typename Word::Bits*>(const_cast<void*>(payload)); mask != 0;
       mask >>= 1, ++word) {
    if ((mask & 1) != 0) visit(word);
  }
}

// What tracing needs, packed apart from the TypeInfo. Changes only outside pauses.
struct alignas(32) Type {
  // A bit for each of the first places where the object could have a slot of its width, set if it has one.
  // There are other slots only if `traced_by_code`.
  std::uint64_t slot_mask;
  std::size_t fixed_size;  // with the header; a whole number of words if there are no elements
  detail::TypeInfo* info;
  bool has_elements;
  bool has_wide_slots;  // of the mask and the elements; if not, they are Fields
  // A mask cannot describe the slots, or none has been learned yet. See first_instance.hpp.
  bool traced_by_code;
  bool is_anchored;
  bool layout_learned;
  bool lists_roots;
  bool is_released;   // by its owner; it is unloaded with its last instance
  bool has_instance;  // that the full collection has met so far

  // Calls visit(slot) for those of the mask.
  template <class Visit>
  TENURE_INLINE void for_each_masked(const void* payload, Visit visit) const {
    has_narrow_fields&& has_wide_slots ? for_each_in_mask<WideWord>(slot_mask, payload, visit)
                                       : for_each_in_mask<FieldWord>(slot_mask, payload, visit);
  }

  void note_instance() {
    if (is_released && !load_relaxed(has_instance)) store_relaxed(has_instance, true);
  }

  [[nodiscard]] std::string_view name() const { return info->name; }

  [[nodiscard]] std::size_t size_with(std::size_t length) const {
    return tenure_size_with_elements(fixed_size - header_size, info->element_size, info->length_offset,
                                     length);
  }

  // Whether its instances may hold memory or descriptors until they have been cleaned up.
  [[nodiscard]] bool has_cleanup() const { return info->has_destructor || info->finalize != nullptr; }

  // Can separate workers each take a part of one object?
  [[nodiscard]] bool traces_in_slices() const {
    return traced_by_code && has_elements && info->trace == nullptr;
  }

  // Code that traces may rely on a finished constructor, while a mask does not mind zeroed memory. And only
  // an object whose constructor returned is finalized or destroyed.
  [[nodiscard]] bool guards_construction() const {
    if (info->is_described) return false;
    if (info->finalize != nullptr || info->destroy != nullptr) return true;
    return load_relaxed(traced_by_code) && (info->trace != nullptr || info->trace_elements != nullptr);
  }
};

class TypeTable {
 public:
  static Type& at(TypeIndex index) { return types[static_cast<std::size_t>(index)]; }

  // Enters the type on first use.
  static TypeIndex index_of(detail::TypeInfo& info) {
    const std::uint32_t index = __atomic_load_n(&info.index, __ATOMIC_ACQUIRE);
    return index != 0 ? TypeIndex{index} : enter(info);
  }

  // Sends every allocation back to the slow path, because the next heap may have other options.
  static void forbid_inline_allocation();

  // For a described type that has entered the table. Inside a RuntimeCall.
  static void release(TypeIndex index);
  static std::size_t released_since_unloading() { return load_relaxed(newly_released); }

  // In a pause. A full collection calls note_instance() for what it leaves in the heap, then unload_unseen().
  static bool has_released() { return !released.value.empty(); }
  static void unload_unseen();

  // With the WorldLock. Null if there are no more; the caller frees the rest.
  static detail::TypeInfo* take_unloaded();

  static std::size_t loaded();
  static bool any_lists_roots() { return load_relaxed(has_type_that_lists_roots); }

  // Guards additions, releases, and the learning of a layout.
  static std::mutex mutex;

 private:
  static TypeIndex enter(detail::TypeInfo& info);

  static std::array<Type, std::size_t{1} << type_index_bits> types;
  static std::uint32_t count;
  static std::size_t newly_released;
  static bool has_type_that_lists_roots;
  static os::Immortal<os::MappedVector<TypeIndex>> released;
  static os::Immortal<os::MappedVector<TypeIndex>> vacant;
  static os::Immortal<os::MappedVector<detail::TypeInfo*>> unloaded;
};

}  // namespace tenure::internal

// For printf: "%.*s", TENURE_TEXT(view)
#define TENURE_TEXT(view) static_cast<int>((view).size()), (view).data()
