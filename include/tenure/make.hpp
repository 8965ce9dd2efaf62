#pragma once

#include <type_traits>
#include <utility>

#include <tenure/detail/allocation.hpp>
#include <tenure/detail/barrier.hpp>
#include <tenure/root.hpp>

namespace tenure {

// Creates a managed T. Throws OutOfMemory, or what the constructor throws. The constructor may allocate
// and collect.
//
// The object keeps its address (but see docs/moving.md). Its destructor runs on the cleanup thread after it
// dies, with its Fields and listed Roots already null.
template <class T, class... Args>
TENURE_INLINE Root<T> make(Args&&... args) {
  using Object = std::remove_cv_t<T>;
  static_assert(!std::is_array_v<T>, "Write make_array<T>(length).");

  const auto [storage, header] = detail::allocate<Object>();
  Root<T> object(static_cast<Object*>(storage), detail::Novelty::about_to_be_built);
  detail::assume_attached();
  if constexpr (detail::HoldsFields<Object> || detail::IsReference<Object>)
    detail::barrier::expect_fields(storage, detail::listed_fields_of(static_cast<Object*>(storage)));
  detail::Construction construction(storage);
  detail::construct<Object>(storage, std::forward<Args>(args)...);
  construction.finish(header);
  return object;
}

// A type with trailing elements, such as String, has to choose its own size.
template <class T, class... Args>
  requires requires { T::tenure_make(std::declval<Args>()...); }
TENURE_INLINE Root<T> make(Args&&... args) {
  return T::tenure_make(std::forward<Args>(args)...);
}

}  // namespace tenure
