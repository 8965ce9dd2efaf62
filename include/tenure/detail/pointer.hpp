// What Root, Field and Pin have in common: dereferencing, indexing and comparison.
#pragma once

#include <concepts>
#include <cstddef>
#include <type_traits>

#include <tenure/detail/layout.hpp>

namespace tenure::detail {

template <class From, class To>
concept PointsAs = std::is_convertible_v<From*, To*>;

template <class T>
TENURE_INLINE constexpr void* erase_type(T* object) {
  return const_cast<std::remove_cv_t<T>*>(object);
}

template <class Self, class T>
class PointerOperations {
 public:
  using element_type = T;

  TENURE_INLINE T* operator->() const { return pointer(); }
  TENURE_INLINE std::add_lvalue_reference_t<T> operator*() const { return *pointer(); }
  TENURE_INLINE decltype(auto) operator[](std::size_t index) const { return (*pointer())[index]; }
  TENURE_INLINE explicit operator bool() const { return !self().is_null(); }

 private:
  friend Self;
  PointerOperations() = default;

  [[nodiscard]] TENURE_INLINE const Self& self() const { return static_cast<const Self&>(*this); }
  [[nodiscard]] TENURE_INLINE T* pointer() const { return self().get_to_follow(); }

  // `Self` may have quicker ways.
  [[nodiscard]] TENURE_INLINE T* get_to_follow() const { return self().get(); }
  [[nodiscard]] TENURE_INLINE bool is_null() const { return self().get() == nullptr; }
};

// A Root, Field or Pin.
template <class P>
concept ManagedPointer = std::derived_from<P, PointerOperations<P, typename P::element_type>>;

template <ManagedPointer Left, ManagedPointer Right>
TENURE_INLINE bool operator==(const Left& left, const Right& right) {
  return left.get() == right.get();
}

template <ManagedPointer Left, class T>
TENURE_INLINE bool operator==(const Left& left, T* right) {
  return left.get() == right;
}

template <ManagedPointer Left>
TENURE_INLINE bool operator==(const Left& left, std::nullptr_t) {
  return !left;
}

}  // namespace tenure::detail
