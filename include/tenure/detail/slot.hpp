#pragma once

#include <cstddef>

#include <tenure/detail/field_word.hpp>
#include <tenure/detail/layout.hpp>

namespace tenure::detail {

// Where a pointer is kept, in a word of either width. Roots and a runtime's own slots are always wide.
class Slot {
 public:
  Slot() = default;
  TENURE_INLINE Slot(WideWord::Bits* word) : bits_(address_of(word) & ~narrow_tag) {}
  TENURE_INLINE Slot(NarrowWord::Bits* word) : bits_(address_of(word) | narrow_tag) {}

  template <class Word>
  TENURE_INLINE static Slot at(Address address) {
    return reinterpret_cast<typename Word::Bits*>(address);
  }

  // As one word, for a list of work.
  [[nodiscard]] Address bits() const { return bits_; }
  static Slot from_bits(Address bits) { return Slot(bits); }

  explicit operator bool() const { return bits_ != 0; }

  [[nodiscard]] TENURE_INLINE Address address() const { return bits_ & ~narrow_tag; }
  [[nodiscard]] TENURE_INLINE bool is_narrow() const { return (bits_ & narrow_tag) != 0; }
  [[nodiscard]] std::size_t size() const { return is_narrow() ? sizeof(NarrowWord::Bits) : word_size; }

  // The same slot in an object that has moved by `distance`.
  [[nodiscard]] TENURE_INLINE Slot moved_by(Address distance) const { return Slot(bits_ + distance); }

  [[nodiscard]] TENURE_INLINE bool is_null() const {
    return is_narrow() ? load_relaxed(*word<NarrowWord>()) == 0 : load_relaxed(*word<WideWord>()) == nullptr;
  }

  [[nodiscard]] TENURE_INLINE void* load(int order = __ATOMIC_RELAXED) const {
    return is_narrow() ? NarrowWord::decode(__atomic_load_n(word<NarrowWord>(), order))
                       : __atomic_load_n(word<WideWord>(), order);
  }

  TENURE_INLINE void store(void* pointer, int order = __ATOMIC_RELAXED) const {
    is_narrow() ? __atomic_store_n(word<NarrowWord>(), NarrowWord::encode(pointer), order)
                : __atomic_store_n(word<WideWord>(), pointer, order);
  }

  template <class Word>
  [[nodiscard]] TENURE_INLINE typename Word::Bits* word() const {
    return reinterpret_cast<typename Word::Bits*>(address());
  }

 private:
  static constexpr Address narrow_tag = 1;

  explicit Slot(Address bits) : bits_(bits) {}

  Address bits_ = 0;
};

}  // namespace tenure::detail
