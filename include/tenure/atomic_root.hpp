#pragma once

#include <atomic>
#include <cstddef>

#include <tenure/detail/atomic_operations.hpp>
#include <tenure/detail/pointer.hpp>
#include <tenure/detail/root_cell.hpp>
#include <tenure/root.hpp>

// A Root that threads may read and write at once, with the members of std::atomic<std::shared_ptr<T>>. Like
// any Root it lives outside the heap. Inside a managed object, write AtomicField<T>.
template <class T>
struct std::atomic<tenure::Root<T>> : tenure::detail::AtomicOperations<std::atomic<tenure::Root<T>>, T> {
  static constexpr bool is_always_lock_free = false;  // the first store may take the lock of a table

  constexpr atomic(std::nullptr_t = nullptr) noexcept : cell_(kind, nullptr) {}
  atomic(const tenure::Root<T>& desired) noexcept : cell_(kind, encode(desired)) {}
  atomic(const atomic&) = delete;
  void operator=(const atomic&) = delete;
  constexpr ~atomic() = default;

  using tenure::detail::AtomicOperations<atomic, T>::operator=;

  void store(const tenure::Root<T>& desired, std::memory_order order = std::memory_order_seq_cst) {
    cell_.store_shared(encode(desired), [&] { word().store(encode(desired), order); });
  }

  tenure::Root<T> exchange(const tenure::Root<T>& desired,
                           std::memory_order order = std::memory_order_seq_cst) {
    tenure::Root<T> found;
    cell_.store_shared(encode(desired), [&] { found = decode(word().exchange(encode(desired), order)); });
    return found;
  }

 private:
  friend tenure::detail::AtomicOperations<atomic, T>;

  static constexpr tenure::detail::RootKind kind = tenure::detail::RootKind::strong;

  bool compare_exchange(tenure::Root<T>& expected, const tenure::Root<T>& desired, std::memory_order order) {
    bool was_expected = false;
    cell_.store_shared(encode(desired), [&] {
      void* found = encode(expected);
      was_expected = word().compare_exchange_strong(found, encode(desired), order);
      if (!was_expected) expected = decode(found);
    });
    return was_expected;
  }

  static void* encode(const tenure::Root<T>& root) { return tenure::detail::erase_type(root.get()); }
  TENURE_INLINE static T* decode(void* object) { return static_cast<T*>(object); }

  [[nodiscard]] std::atomic_ref<void*> word() const { return std::atomic_ref<void*>(*cell_.slot()); }

  mutable tenure::detail::RootCell cell_;
};
