#pragma once

#include <concepts>
#include <cstddef>
#include <functional>
#include <memory>
#include <string_view>
#include <type_traits>

#include <tenure/detail/field_cell.hpp>
#include <tenure/detail/pointer.hpp>
#include <tenure/root.hpp>
#include <tenure/tracer.hpp>

namespace tenure {

class String;

namespace detail {
// Stops the program with the reason, if this thread is in the destructor of a managed object.
void explain_null_field() noexcept;
}  // namespace detail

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

  // A member or an element may be a copy. `auto x = node->next;` finds only the second constructor, whose
  // line the compiler prints.
  TENURE_INLINE explicit Field(const Field& other) noexcept = default;
  template <std::same_as<Field> Copied>
  Field(const Copied&) = delete;  // A Field cannot leave the heap. Write Root, as in `Root x = node->next;`.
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

  template <class Text>
    requires(std::is_same_v<const T, const String> && !std::is_null_pointer_v<Text> &&
             std::is_convertible_v<const Text&, std::string_view>)
  Field& operator=(const Text& /*text*/) {
    static_assert(std::is_void_v<Text>, "A Field<String> points at a String. Write make_string(text).");
    return *this;
  }

  [[nodiscard]] TENURE_INLINE T* get() const { return static_cast<T*>(cell_.load()); }

  TENURE_INLINE void reset() { cell_.clear(); }
  TENURE_INLINE void reset(T* object) { *this = object; }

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

  [[nodiscard]] TENURE_INLINE T* get_to_follow() const {
#ifndef NDEBUG
    if (is_null()) [[unlikely]]
      detail::explain_null_field();
#endif
    return static_cast<T*>(cell_.load_to_follow<T>());
  }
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

template <class T>
concept StandsForField = is_root<T> || std::is_pointer_v<T> || std::is_null_pointer_v<T>;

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
struct std::hash<tenure::Field<T>> : tenure::detail::PointerHash<tenure::Field<T>> {};

// std::ranges compares two types only if both convert to a third, and a Field cannot be that.
template <class T, tenure::detail::StandsForField Other, template <class> class Left,
          template <class> class Right>
struct std::basic_common_reference<tenure::Field<T>, Other, Left, Right>
    : std::common_type<tenure::Root<T>, Other> {};
template <class T, tenure::detail::StandsForField Other, template <class> class Left,
          template <class> class Right>
struct std::basic_common_reference<Other, tenure::Field<T>, Left, Right>
    : std::common_type<tenure::Root<T>, Other> {};
