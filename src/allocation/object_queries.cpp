#include <stdexcept>

#include <tenure/object.hpp>

#include "lifecycle/runtime.hpp"

namespace tenure {
namespace {

TENURE_INLINE internal::Object* find_object(const void* pointer) {
  detail::pass_door();
  const internal::Runtime* const runtime = internal::Runtime::current();
  return runtime != nullptr ? runtime->space.object_named_by(pointer) : nullptr;
}

TENURE_INLINE internal::Object* object_named_by(const void* pointer) {
  internal::Object* const object = find_object(pointer);
  if (object == nullptr) throw std::invalid_argument("tenure: the pointer does not name a managed object");
  return object;
}

// 31 bits, never zero. Each thread steps through its own sequence, and a multiplication spreads the steps.
std::uint32_t new_hash() {
  constexpr std::uint64_t golden_ratio = 0x9e3779b97f4a7c15;
  static constinit std::atomic<std::uint64_t> sequences{0};
  static thread_local std::uint64_t state = ++sequences << 40;
  std::uint64_t mixed = ++state * golden_ratio;
  mixed = (mixed ^ (mixed >> 32)) * golden_ratio;
  return std::max(static_cast<std::uint32_t>(mixed >> 33), 1U);
}

}  // namespace

const detail::TypeInfo* internal::type_info_of(const void* pointer) {
  const Object* const object = find_object(pointer);
  return object != nullptr ? object->type().info : nullptr;
}

Generation generation_of(const void* object) {
  const internal::Object* const found = object_named_by(object);
  if (internal::Space::current()->is_old(found)) return Generation::old;
  return found->header().age() == 0 ? Generation::eden : Generation::survivor;
}

unsigned age_of(const void* object) { return object_named_by(object)->header().age(); }

bool is_same_object(const void* left, const void* right) {
  if (left == right) return true;
  if (!detail::is_in_heap(left) || !detail::is_in_heap(right)) return false;
  return object_named_by(left) == object_named_by(right);
}

std::size_t detail::identity_hash_slowly(const void* object) {
  if (object == nullptr) return 0;
  internal::Object* const found = object_named_by(object);
  const std::uint32_t hash = found->hash();
  return hash != 0 ? hash : found->set_hash_once(new_hash());
}

}  // namespace tenure

size_t tenure_length_slowly(const void* object) {
  const auto* const found = tenure::internal::Object::of_payload(object);
  return found->type().has_elements ? found->length(found->type()) : 0;
}
