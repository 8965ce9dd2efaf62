#pragma once

#include <atomic>
#include <cstddef>

#include <tenure/detail/atomic_operations.hpp>
#include <tenure/detail/barrier.hpp>
#include <tenure/detail/pointer.hpp>
#include <tenure/root.hpp>
#include <tenure/tracer.hpp>

namespace tenure {

// A Field that threads may read and write at once, with the members of std::atomic. There is no ABA problem:
// an object that a thread still holds is not reused.
template <class T>
class AtomicField : public detail::AtomicOperations<AtomicField<T>, T> {
 public:
  static constexpr bool is_always_lock_free = true;

  AtomicField(std::nullptr_t = nullptr) : AtomicField(static_cast<T*>(nullptr)) {}
  AtomicField(T* object) : bits_(Word::encode(detail::erase_type(object))) {
    detail::barrier::initialize(bits_);
  }
  template <detail::PointsAs<T> U>
  AtomicField(const Root<U>& root) : AtomicField(root.get()) {}

  AtomicField(const AtomicField&) = delete;
  AtomicField& operator=(const AtomicField&) = delete;
  ~AtomicField() = default;

  using detail::AtomicOperations<AtomicField, T>::operator=;

  void store(const Root<T>& desired, std::memory_order order = std::memory_order_seq_cst) {
    detail::barrier::store_atomically(bits_, [&] { word().store(encode(desired), order); });
  }

  Root<T> exchange(const Root<T>& desired, std::memory_order order = std::memory_order_seq_cst) {
    Bits found{};
    detail::barrier::store_atomically(bits_, [&] { found = word().exchange(encode(desired), order); });
    return decode(found);
  }

  // Never fails spuriously. On failure, `expected` becomes the value found.
  bool compare_exchange(Root<T>& expected, const Root<T>& desired,
                        std::memory_order order = std::memory_order_seq_cst) {
    Bits found = encode(expected);
    bool was_expected = false;
    detail::barrier::store_atomically(
        bits_, [&] { was_expected = word().compare_exchange_strong(found, encode(desired), order); });
    if (!was_expected) expected = decode(found);
    return was_expected;
  }

 private:
  friend detail::AtomicOperations<AtomicField, T>;
  friend struct detail::Tracing<AtomicField>;

  using Word = detail::FieldWord;
  using Bits = Word::Bits;

  static Bits encode(const Root<T>& root) { return Word::encode(detail::erase_type(root.get())); }
  TENURE_INLINE static T* decode(Bits bits) { return static_cast<T*>(Word::decode(bits)); }

  [[nodiscard]] std::atomic_ref<Bits> word() const { return std::atomic_ref<Bits>(bits_); }

  mutable Bits bits_;
};

template <class T>
struct detail::Tracing<AtomicField<T>> {
  static constexpr bool holds_fields = true;
  static void trace(const AtomicField<T>& field, Tracer& tracer) { tracer.visit(&field.bits_); }
};

}  // namespace tenure
