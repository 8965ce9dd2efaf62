// What Root, Field and Pin have in common: dereferencing, indexing, comparison, hashing and printing.
#pragma once

#include <compare>
#include <concepts>
#include <cstddef>
#include <iosfwd>
#include <type_traits>

#include <tenure/detail/layout.hpp>
#include <tenure/object.hpp>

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
  template <class Key>
    requires(!std::is_convertible_v<Key, std::size_t>)
  TENURE_INLINE decltype(auto) operator[](Key&& key) const {
    return (*pointer())[static_cast<Key&&>(key)];
  }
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

template <class P>
inline constexpr bool is_pin = false;

// A file that is not built for moving keeps every object in place. So wherever an order compiles, it is that
// of the addresses, and files of both kinds agree on it.
template <class Pointer>
TENURE_INLINE auto* lasting_address(const Pointer& pointer) {
#ifdef TENURE_MOVING
  static_assert(is_pin<Pointer>,
                "Objects move in this program, so pointers to them have no order. Use std::unordered_set or "
                "std::unordered_map, compare by a member, or hold Pins.");
#endif
  return pointer.get();
}

template <ManagedPointer Left, ManagedPointer Right>
TENURE_INLINE std::strong_ordering operator<=>(const Left& left, const Right& right) {
  return std::compare_three_way()(lasting_address(left), lasting_address(right));
}

template <ManagedPointer Left, class T>
TENURE_INLINE std::strong_ordering operator<=>(const Left& left, T* right) {
  return std::compare_three_way()(lasting_address(left), right);
}

template <ManagedPointer Left>
TENURE_INLINE std::strong_ordering operator<=>(const Left& left, std::nullptr_t) {
  return static_cast<bool>(left) <=> false;
}

template <class Char, class Traits, ManagedPointer Pointer>
std::basic_ostream<Char, Traits>& operator<<(std::basic_ostream<Char, Traits>& out, const Pointer& pointer) {
  return out << erase_type(pointer.get());
}

template <class Pointer>
struct PointerHash {
  std::size_t operator()(const Pointer& pointer) const { return identity_hash(pointer.get()); }
};

}  // namespace tenure::detail
