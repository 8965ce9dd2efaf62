#pragma once

#include <cstddef>
#include <functional>

#include <tenure/detail/pointer.hpp>
#include <tenure/detail/root_cell.hpp>
#include <tenure/object.hpp>

namespace tenure {

template <class T>
class Field;

// A strong pointer that lives outside the heap: a local, a global, an element of a std::vector, a capture.
// It owns as a shared_ptr does, and is as thread-safe as one. It may point at a managed object or at any
// of its bases, but not at a member or an element. Once the Heap is gone it reads null.
//
// A Root in a member of a managed object, such as a std::vector, belongs to the object if TENURE_FIELDS lists
// that member. Otherwise, as in a std::function, it is still a root, and a cycle through it never dies.
template <class T>
class Root : public detail::PointerOperations<Root<T>, T> {
 public:
  TENURE_INLINE constexpr Root(std::nullptr_t = nullptr) : cell_(kind, nullptr) {}
  TENURE_INLINE Root(T* object) : cell_(kind, detail::erase_type(object)) {}
  TENURE_INLINE Root(T* object, detail::Novelty novelty) : cell_(kind, detail::erase_type(object), novelty) {}
  TENURE_INLINE Root(const Root& other) : Root(other.get()) {}
  TENURE_INLINE Root(Root&& other) noexcept : Root(other.get()) { other.cell_.clear_after_load(); }

  template <detail::PointsAs<T> U>
  TENURE_INLINE Root(const Root<U>& other) : Root(other.get()) {}

  template <detail::PointsAs<T> U>
  TENURE_INLINE Root(Root<U>&& other) noexcept : Root(other.get()) {
    other.cell_.clear_after_load();
  }

  template <detail::PointsAs<T> U>
  TENURE_INLINE Root(const Field<U>& field) : Root(field.get()) {}

  template <detail::PointsAs<T> U>
  TENURE_INLINE Root(Field<U>&& field) noexcept : Root(field.get()) {
    field.reset();
  }

  TENURE_INLINE constexpr ~Root() = default;

  template <detail::PointsAs<T> U>
  TENURE_INLINE Root& operator=(U* object) {
    cell_.store(kind, detail::erase_type<T>(object));
    return *this;
  }
  TENURE_INLINE Root& operator=(std::nullptr_t) {
    cell_.store(kind, nullptr);
    return *this;
  }
  // NOLINTNEXTLINE(bugprone-unhandled-self-assignment): it stores one pointer
  TENURE_INLINE Root& operator=(const Root& other) {
    *this = other.get();
    return *this;
  }
  TENURE_INLINE Root& operator=(Root&& other) noexcept {
    *this = other.release();
    return *this;
  }

  template <detail::PointsAs<T> U>
  TENURE_INLINE Root& operator=(const Field<U>& field) {
    *this = field.get();
    return *this;
  }

  template <detail::PointsAs<T> U>
  TENURE_INLINE Root& operator=(Field<U>&& field) noexcept {
    U* const object = field.get();
    field.reset();
    *this = object;
    return *this;
  }

  [[nodiscard]] TENURE_INLINE T* get() const { return static_cast<T*>(cell_.load()); }

  void reset(T* object = nullptr) { *this = object; }

  void swap(Root& other) noexcept {
    T* const mine = get();
    *this = other.get();
    other = mine;
  }
  friend void swap(Root& left, Root& right) noexcept { left.swap(right); }

 private:
  template <class U>
  friend class Root;
  template <class U>
  friend class Field;

  static constexpr detail::RootKind kind = detail::RootKind::strong;

  [[nodiscard]] TENURE_INLINE T* get_for_field() const { return static_cast<T*>(cell_.load_for_field()); }

  // The caller must store the result in an owner before anything can collect.
  TENURE_INLINE T* release() {
    T* const object = get();
    cell_.clear_after_load();
    return object;
  }

  detail::RootCell cell_;
};

template <class T>
Root(const Field<T>&) -> Root<T>;
template <class T>
Root(Field<T>&&) -> Root<T>;

// The casts of std::shared_ptr, from a Root, a Field or a Pin.
template <class To, detail::ManagedPointer From>
Root<To> static_pointer_cast(const From& from) {
  return static_cast<To*>(from.get());
}

template <class To, detail::ManagedPointer From>
Root<To> dynamic_pointer_cast(const From& from) {
  return dynamic_cast<To*>(from.get());
}

template <class To, detail::ManagedPointer From>
Root<To> const_pointer_cast(const From& from) {
  return const_cast<To*>(from.get());
}

}  // namespace tenure

template <class T>
struct std::hash<tenure::Root<T>> : tenure::detail::PointerHash<tenure::Root<T>> {};
