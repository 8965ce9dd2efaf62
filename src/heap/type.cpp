#include "heap/type.hpp"

#include <utility>

#include "heap/build_kinds.hpp"
#include "os/class_layout.hpp"
#include "os/processor.hpp"
#include "os/report.hpp"

namespace tenure::internal {
namespace {

// To C++ a virtual destructor is never trivial, though it is often empty. Only its code tells, as a
// finalizer's does in HotSpot. A moving program may rely on such objects keeping their addresses.
void drop_empty_destructor(detail::TypeInfo& info) {
  if (info.is_described || info.destroy == nullptr ||
      !os::returns_at_once(reinterpret_cast<const void*>(info.destroy)))
    return;
  info.destroy = nullptr;
  info.has_destructor = false;
  info.immovable |= !build_kinds.objects_never_move();
}

// Anchoring the awkward cases lets the collector assume of all others that a slot points at the start of the
// object, that it needs no attention when dead, and that any word will do as its new address.
bool is_anchored(const detail::TypeInfo& info) {
  if (info.is_surely_anchored()) return true;
  return info.may_have_displaced_base && (info.rtti == nullptr || os::has_displaced_base(*info.rtti));
}

}  // namespace

constinit std::mutex TypeTable::mutex;
constinit std::array<Type, std::size_t{1} << type_index_bits> TypeTable::types{};
constinit std::uint32_t TypeTable::count = 1;  // after the filler
constinit std::size_t TypeTable::newly_released = 0;
constinit bool TypeTable::has_type_that_lists_roots = false;
constinit os::Immortal<os::MappedVector<TypeIndex>> TypeTable::released;
constinit os::Immortal<os::MappedVector<TypeIndex>> TypeTable::vacant;
constinit os::Immortal<os::MappedVector<detail::TypeInfo*>> TypeTable::unloaded;

TypeIndex TypeTable::enter(detail::TypeInfo& info) {
  const std::lock_guard lock(mutex);
  if (info.index != 0) return TypeIndex{info.index};
  if (count == types.size() && vacant.value.empty())
    os::fatal("more than %zu managed types are in use", types.size() - 1);

  drop_empty_destructor(info);
  const bool has_elements = info.element_size != 0;
  const TypeIndex index = vacant.value.empty() ? TypeIndex{count++} : vacant.value.pop_back();
  at(index) = Type{
      .slot_mask = info.known_slot_mask,
      .fixed_size = header_size + (has_elements ? info.size : align_up(info.size, word_size)),
      .info = &info,
      .has_elements = has_elements,
      .has_wide_slots = info.is_described,
      .traced_by_code = info.trace != nullptr || info.trace_elements != nullptr || info.elements_are_slots,
      .is_anchored = is_anchored(info),
      .layout_learned = info.is_described,
      .lists_roots = info.find_roots != nullptr,
      .is_released = false,
      .has_instance = false,
  };
  if (at(index).lists_roots) store_relaxed(has_type_that_lists_roots, true);
  __atomic_store_n(&info.index, static_cast<std::uint32_t>(index), __ATOMIC_RELEASE);
  return index;
}

void TypeTable::release(TypeIndex index) {
  const std::lock_guard lock(mutex);
  at(index).is_released = true;
  released.value.push_back(index);
  store_relaxed(newly_released, newly_released + 1);
}

void TypeTable::unload_unseen() {
  store_relaxed(newly_released, 0);
  released.value.erase_if([](TypeIndex index) {
    if (std::exchange(at(index).has_instance, false)) return false;
    unloaded.value.push_back(std::exchange(at(index), {}).info);
    vacant.value.push_back(index);
    return true;
  });
}

detail::TypeInfo* TypeTable::take_unloaded() {
  return unloaded.value.empty() ? nullptr : unloaded.value.pop_back();
}

std::size_t TypeTable::loaded() {
  const std::lock_guard lock(mutex);
  return count - 1 - vacant.value.size();
}

void TypeTable::forbid_inline_allocation() {
  const std::lock_guard lock(mutex);
  for (std::uint32_t index = 1; index < count; ++index) {
    if (types[index].info != nullptr) store_relaxed(types[index].info->inline_header, 0);
  }
}

}  // namespace tenure::internal
