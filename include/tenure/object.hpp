// Questions about one object. Each takes a pointer to a managed object or to one of its bases, and throws
// std::invalid_argument for an address outside the heap.
#pragma once

#include <cstddef>
#include <cstdint>

#include <tenure/detail/fast_paths.h>

namespace tenure {

enum class Generation : std::uint8_t { eden, survivor, old };

Generation generation_of(const void* object);

// The number of young collections that the object survived while young, up to 15.
unsigned age_of(const void* object);

namespace detail {
std::size_t identity_hash_slowly(const void* object);
}

// The same for an object's whole life, in a moving program too. Two objects may share one. Null gives 0.
inline std::size_t identity_hash(const void* object) {
  const std::uint32_t hash = tenure_hash_in_header(object);
  return hash != 0 ? hash : detail::identity_hash_slowly(object);
}

// Do the two name the same object, perhaps through different bases? Either may be null.
bool is_same_object(const void* left, const void* right);

}  // namespace tenure
