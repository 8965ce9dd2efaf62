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
  TENURE_INLINE explicit FieldCell(std::nullptr_t) noexcept
      : FieldCell(Bits{}, barrier::Origin::constructed) {}
  TENURE_INLINE explicit FieldCell(const void* object) noexcept
      : FieldCell(Word::encode(object), barrier::Origin::constructed) {}
  TENURE_INLINE FieldCell(const FieldCell& other) noexcept
      : FieldCell(other.read(), barrier::Origin::constructed) {}
  TENURE_INLINE FieldCell(FieldCell&& other) noexcept : FieldCell(other.read(), barrier::Origin::moved) {
    other.clear();
  }
  ~FieldCell() = default;

  // NOLINTNEXTLINE(bugprone-unhandled-self-assignment): it stores one word
  TENURE_INLINE FieldCell& operator=(const FieldCell& other) noexcept {
    barrier::store<Word>(bits_, other.read());
    return *this;
  }

  TENURE_INLINE FieldCell& operator=(FieldCell&& other) noexcept {
    const Bits bits = other.read();
    other.clear();
    barrier::store<Word>(bits_, bits);
    return *this;
  }

  [[nodiscard]] TENURE_INLINE bool is_null() const { return read() == Bits{}; }
  [[nodiscard]] TENURE_INLINE void* load() const { return Word::decode(read()); }
  template <class T>
  [[nodiscard]] TENURE_INLINE void* load_to_follow() const {
    return Word::template decode_to_follow<T>(read());
  }

  TENURE_INLINE void store(const void* object) { barrier::store<Word>(bits_, Word::encode(object)); }
  TENURE_INLINE void clear() { barrier::clear(bits_); }

  [[nodiscard]] TENURE_INLINE Slot slot() const { return &bits_; }

 private:
  using Bits = typename Word::Bits;

  TENURE_INLINE FieldCell(Bits bits, barrier::Origin origin) noexcept : bits_(bits) {
    barrier::initialize(bits_, origin);
  }

  [[nodiscard]] TENURE_INLINE Bits read() const {
#ifdef TENURE_VISIBLE_ADDRESSES
    return static_cast<const volatile Bits&>(bits_);
#else
    return bits_;
#endif
  }

  mutable Bits bits_;  // a collection updates even a const Field
};

}  // namespace tenure::detail
