#pragma once

#include <cstddef>

#include <tenure/detail/barrier.hpp>
#include <tenure/detail/field_word.hpp>
#include <tenure/detail/slot.hpp>

namespace tenure::detail {

// A pointer inside a managed object, without its type, and with the barriers that go with it.
template <class Word>
class FieldCell {
 public:
  TENURE_INLINE explicit FieldCell(std::nullptr_t) noexcept : FieldCell(Bits{}, FieldOrigin::constructed) {}
  TENURE_INLINE explicit FieldCell(const void* object) noexcept
      : FieldCell(Word::encode(object), FieldOrigin::constructed) {}
  TENURE_INLINE FieldCell(const FieldCell& other) noexcept
      : FieldCell(other.read(), FieldOrigin::constructed) {}
  TENURE_INLINE FieldCell(FieldCell&& other) noexcept : FieldCell(other.read(), FieldOrigin::moved) {
    other.vacate();
  }
  ~FieldCell() = default;

  // NOLINTNEXTLINE(bugprone-unhandled-self-assignment): it stores one word
  TENURE_INLINE FieldCell& operator=(const FieldCell& other) noexcept {
    store_bits(other.read());
    return *this;
  }

  TENURE_INLINE FieldCell& operator=(FieldCell&& other) noexcept {
    const Bits bits = other.read();
    other.clear();
    store_bits(bits);
    other.follow_temporary();
    return *this;
  }

  [[nodiscard]] TENURE_INLINE bool is_null() const { return read() == Bits{}; }
  [[nodiscard]] TENURE_INLINE void* load() const { return Word::decode(read()); }
  template <class T>
  [[nodiscard]] TENURE_INLINE void* load_to_follow() const {
    return Word::template decode_to_follow<T>(read());
  }

  TENURE_INLINE void store(const void* object) {
    set(Word::encode(object));
    write_barrier(&bits_, [=] { return Word::untagged(object); });
  }
  TENURE_INLINE void clear() { bits_ = Bits{}; }

  // For the source of a move.
  TENURE_INLINE void vacate() {
    clear();
    follow_temporary();
  }

  [[nodiscard]] TENURE_INLINE Slot slot() const { return &bits_; }

 private:
  using Bits = typename Word::Bits;

  TENURE_INLINE FieldCell(Bits bits, FieldOrigin origin) noexcept : bits_(bits) {
    commit_to_memory(bits_);
    creation_barrier(&bits_, origin);
  }

  [[nodiscard]] TENURE_INLINE Bits read() const { return static_cast<const volatile Bits&>(bits_); }

  TENURE_INLINE void set(Bits bits) {
    bits_ = bits;
    commit_to_memory(bits_);
  }

  TENURE_INLINE void store_bits(Bits bits) {
    set(bits);
    write_barrier(&bits_, [=] { return Word::untagged(Word::decode(bits)); });
  }

  // One that an algorithm moved to the stack is tracked for as long as it holds something.
  TENURE_INLINE void follow_temporary() {
    if (!is_in_heap(this)) [[unlikely]]
      field_stored_outside_heap(slot());
  }

  mutable Bits bits_;  // a collection updates even a const Field
};

}  // namespace tenure::detail
