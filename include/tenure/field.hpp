#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <type_traits>

#include <tenure/detail/field_cell.hpp>
#include <tenure/detail/pointer.hpp>
#include <tenure/root.hpp>
#include <tenure/tracer.hpp>

namespace tenure {

// A strong pointer that lives inside a managed object, listed in its TENURE_FIELDS. It takes 4 bytes, and can
// point only at a managed object or one of its bases.
//
// A Field anywhere else stops the program with a message. The one exception is the temporary that
// std::swap, std::sort and their like move a Field into: it owns its object until it is moved back.
template <class T>
class Field : public detail::PointerOperations<Field<T>, T> {
 public:
  // All are noexcept, which makes std::variant construct in place rather than by way of a temporary.
  TENURE_INLINE Field(std::nullptr_t = nullptr) noexcept : cell_(nullptr) {}
  TENURE_INLINE Field(T* object) noexcept : cell_(detail::erase_type(object)) {}

  // Explicit so that `auto x = node->left;` does not compile. Write `Root x = node->left;`.
  TENURE_INLINE explicit Field(const Field& other) noexcept = default;
  TENURE_INLINE Field(Field&& other) noexcept = default;

  template <detail::PointsAs<T> U>
  TENURE_INLINE Field(const Root<U>& root) noexcept : Field(root.get_for_field()) {}

  template <detail::PointsAs<T> U>
    requires(!std::is_same_v<U, T>)
  TENURE_INLINE explicit Field(const Field<U>& other) noexcept : Field(other.get()) {}

  ~Field() = default;

  TENURE_INLINE Field& operator=(T* object) {
    cell_.store(detail::erase_type(object));
    return *this;
  }

  TENURE_INLINE Field& operator=(std::nullptr_t) {
    cell_.clear();
    return *this;
  }

  TENURE_INLINE Field& operator=(const Field& other) = default;
  TENURE_INLINE Field& operator=(Field&& other) noexcept = default;

  template <detail::PointsAs<T> U>
  TENURE_INLINE Field& operator=(const Root<U>& root) {
    *this = root.get_for_field();
    return *this;
  }

  template <detail::PointsAs<T> U>
  TENURE_INLINE Field& operator=(const Field<U>& other) {
    *this = other.get();
    return *this;
  }

  [[nodiscard]] TENURE_INLINE T* get() const { return static_cast<T*>(cell_.load()); }

  TENURE_INLINE void reset() { cell_.clear(); }

  void swap(Field& other) noexcept {
    T* const mine = get();
    *this = other.get();
    other = mine;
  }
  friend void swap(Field& left, Field& right) noexcept { left.swap(right); }

 private:
  template <class U>
  friend class Root;
  friend detail::PointerOperations<Field, T>;
  friend struct detail::Tracing<Field>;

  [[nodiscard]] TENURE_INLINE T* get_to_follow() const { return static_cast<T*>(cell_.load_to_follow<T>()); }
  [[nodiscard]] TENURE_INLINE bool is_null() const { return cell_.is_null(); }

  detail::FieldCell<detail::FieldWord> cell_;
};

template <class T>
struct detail::Tracing<Field<T>> {
  static constexpr bool holds_fields = true;
  static Slot slot_of(const Field<T>& field) { return field.cell_.slot(); }
  static void trace(const Field<T>& field, Tracer& tracer) { tracer.visit(slot_of(field)); }
};

namespace detail {

template <class T>
inline constexpr bool is_field = false;
template <class T>
inline constexpr bool is_field<Field<T>> = true;

}  // namespace detail
}  // namespace tenure

// Without this, std::to_address would use operator->, which is not for null.
template <class T>
struct std::pointer_traits<tenure::Field<T>> {
  using pointer = tenure::Field<T>;
  using element_type = T;
  using difference_type = std::ptrdiff_t;
  template <class U>
  using rebind = tenure::Field<U>;

  static T* to_address(const pointer& field) noexcept { return field.get(); }
};

template <class T>
struct std::hash<tenure::Field<T>> {
  std::size_t operator()(const tenure::Field<T>& field) const { return tenure::identity_hash(field.get()); }
};
