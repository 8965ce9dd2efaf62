// Weak pointers that need no reference object. They are cleared at the same moment as a WeakReference.
#pragma once

#include <cstddef>
#include <utility>

#include <tenure/detail/barrier.hpp>
#include <tenure/detail/pointer.hpp>
#include <tenure/detail/root_cell.hpp>
#include <tenure/field.hpp>
#include <tenure/root.hpp>
#include <tenure/tracer.hpp>

namespace tenure {

namespace detail {
class WeakEntries;
}

// Outside the heap, as std::weak_ptr.
template <class T>
class WeakRoot {
 public:
  constexpr WeakRoot(std::nullptr_t = nullptr) : cell_(kind, nullptr) {}
  WeakRoot(T* object) : cell_(kind, detail::erase_type(object)) {}
  template <detail::ManagedPointer Pointer>
    requires detail::PointsAs<typename Pointer::element_type, T>
  WeakRoot(const Pointer& object) : WeakRoot(object.get()) {}
  WeakRoot(const WeakRoot& other) noexcept : cell_(kind, other.cell_.load_weak()) {}
  template <detail::PointsAs<T> U>
  WeakRoot(const WeakRoot<U>& other) : WeakRoot(other.lock()) {}
  ~WeakRoot() = default;

  WeakRoot& operator=(const WeakRoot& other) noexcept {
    if (this != &other) cell_.store(kind, other.cell_.load_weak());
    return *this;
  }

  // Null if the object has died.
  [[nodiscard]] Root<T> lock() const { return static_cast<T*>(cell_.load_weak()); }
  [[nodiscard]] bool expired() const { return cell_.load_weak() == nullptr; }

  void reset() { cell_.store(kind, nullptr); }

 private:
  static constexpr detail::RootKind kind = detail::RootKind::weak;

  detail::RootCell cell_;
};

template <detail::ManagedPointer Pointer>
WeakRoot(const Pointer&) -> WeakRoot<typename Pointer::element_type>;

// Inside a managed object, listed in its TENURE_FIELDS. Like a Field, it cannot exist anywhere else.
template <class T>
class WeakField {
 public:
  WeakField(std::nullptr_t = nullptr) noexcept {}
  WeakField(T* object) noexcept : field_(object) {}
  template <detail::ManagedPointer Pointer>
    requires detail::PointsAs<typename Pointer::element_type, T>
  WeakField(const Pointer& object) noexcept : field_(object.get()) {}
  explicit WeakField(const WeakField& other) noexcept : field_(other.load()) {}
  WeakField(WeakField&& other) noexcept : WeakField(other, other.steady()) {}
  ~WeakField() = default;

  WeakField& operator=(WeakField&& other) noexcept {
    const Root<T> steady = other.steady();
    field_ = std::move(other.field_);
    return *this;
  }
  WeakField& operator=(const WeakField& other) {
    if (this != &other) field_ = other.load();
    return *this;
  }
  WeakField& operator=(T* object) {
    field_ = object;
    return *this;
  }
  template <detail::ManagedPointer Pointer>
  WeakField& operator=(const Pointer& object) {
    field_ = object.get();
    return *this;
  }

  // Null if the object has died.
  [[nodiscard]] Root<T> lock() const { return load(); }
  [[nodiscard]] bool expired() const { return load() == nullptr; }

  void reset() { field_ = nullptr; }

 private:
  friend struct detail::Tracing<WeakField>;

  [[nodiscard]] detail::Slot slot() const { return detail::Tracing<Field<T>>::slot_of(field_); }
  [[nodiscard]] T* load() const { return static_cast<T*>(detail::barrier::read_weak(slot())); }

  WeakField(WeakField& other, const Root<T>& /*steady*/) noexcept : field_(std::move(other.field_)) {}

  // For the length of a move, which must not carry a pointer to the dead to where the clearing is over.
  [[nodiscard]] Root<T> steady() {
    Root<T> object = lock();
    if (!object) reset();
    return object;
  }

  Field<T> field_;
};

template <class T>
struct detail::Tracing<WeakField<T>> {
  static constexpr bool holds_fields = true;
  static void trace(const WeakField<T>& field, Tracer& tracer) { tracer.visit_weak(field.slot()); }
};

// A key and a value inside a managed object, listed in its TENURE_FIELDS. The value is kept alive only for
// as long as the key is alive by other means; then one collection clears both. WeakMap is built of these.
template <class K, class V>
class Ephemeron {
 public:
  Ephemeron() = default;
  Ephemeron(const Root<K>& key, const Root<V>& value) { set(key.get(), value.get()); }
  Ephemeron(const Ephemeron& other) noexcept { *this = other; }
  Ephemeron(Ephemeron&& other) noexcept : Ephemeron(other, other.steady()) {}
  ~Ephemeron() = default;

  Ephemeron& operator=(const Ephemeron& other) noexcept {
    if (this == &other) return *this;
    const Root<K> key = other.key();
    set(key.get(), other.borrow_value());
    return *this;
  }
  Ephemeron& operator=(Ephemeron&& other) noexcept {
    const Root<K> steady = other.steady();
    key_ = std::move(other.key_);
    value_ = std::move(other.value_);
    return *this;
  }

  [[nodiscard]] Root<K> key() const { return borrow_key(); }
  [[nodiscard]] Root<V> value() const { return borrow_value(); }

  // Nothing owns what these return, so use it before anything can collect.
  [[nodiscard]] K* borrow_key() const { return static_cast<K*>(detail::barrier::read_weak(key_slot())); }
  [[nodiscard]] V* borrow_value() const {
    return borrow_key() != nullptr ? static_cast<V*>(detail::barrier::read_weak(value_slot())) : nullptr;
  }

  // A null key counts as dead already.
  void set(K* key, V* value) {
    key_ = key;
    value_ = key != nullptr ? value : nullptr;
  }
  void reset() { set(nullptr, nullptr); }

  // For a hook: as tracer(*this), and a collection that clears the pair adds one to `cleared`, which must
  // be in the same managed object.
  void trace_counting(Tracer& tracer, std::size_t& cleared) const {
    tracer.visit_ephemeron(key_slot(), value_slot(), &cleared);
  }

 private:
  friend struct detail::Tracing<Ephemeron>;
  friend class detail::WeakEntries;

  [[nodiscard]] detail::Slot key_slot() const { return detail::Tracing<Field<K>>::slot_of(key_); }
  [[nodiscard]] detail::Slot value_slot() const { return detail::Tracing<Field<V>>::slot_of(value_); }

  Ephemeron(Ephemeron& other, const Root<K>& /*steady*/) noexcept
      : key_(std::move(other.key_)), value_(std::move(other.value_)) {}

  // As in WeakField.
  [[nodiscard]] Root<K> steady() {
    Root<K> object = key();
    if (!object) reset();
    return object;
  }

  Field<K> key_;
  Field<V> value_;
};

template <class K, class V>
struct detail::Tracing<Ephemeron<K, V>> {
  static constexpr bool holds_fields = true;
  static void trace(const Ephemeron<K, V>& pair, Tracer& tracer) {
    tracer.visit_ephemeron(pair.key_slot(), pair.value_slot(), nullptr);
  }
};

}  // namespace tenure
