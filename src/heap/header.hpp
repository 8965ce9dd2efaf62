// The word in front of every object.
//
//    63          32 31      14  13  12  11    9  8  7   4 3 2    1       0
//   +--------------+----------+---+---+--------+---+-----+---+------+---------+
//   | identity hash|   type   | a | w | phase  | l | age | - |pinned|forwarded|
//   +--------------+----------+---+---+--------+---+-----+---+------+---------+
//
// The halves have different writers. Any thread may set the hash, once, by compare-and-swap. The low half
// belongs to the thread that constructs or destroys the object, and to the collector during a pause.
// `a` says that the object is anchored (see fast_paths.h). While `w` is set, ephemerons await the object, and
// have borrowed the hash (see EphemeronTable). With `l`, the upper half is a length for good, and the hash
// is at the object's end. While `forwarded` is set the rest of the word is the
// address of the copy. A filler has type 0 and uses the upper half for its size.
#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>

#include <tenure/stats.hpp>

#include "heap/address.hpp"
#include "heap/type.hpp"

namespace tenure::internal {

static_assert(std::endian::native == std::endian::little);

// The odd values are those that `make` has to finish.
enum class Phase : std::uint8_t {
  whole = 0,       // traced exactly
  unfinished = 1,  // in its constructor or destructor: its words are scanned as a stack's are, and own
  doomed = 2,      // dead, and waiting for its destructor
  watched = 3,     // unfinished, and `make` is to call the library when it is built
  inert = 4,       // destroyed, or its constructor threw: plain bytes until it is unreachable
};

class Header {
 public:
  constexpr explicit Header(std::uint64_t bits) : bits_(bits) {}

  static constexpr Header of_new(TypeIndex type, Phase phase) {
    return Header(0).with<type_shift, type_index_bits>(type).with_phase(phase);
  }
  static constexpr Header of_filler(std::uint32_t data) { return Header(std::uint64_t{data} << 32); }
  static constexpr Header forwarding_to(Address copy) { return Header(copy | forwarded_bit); }

  [[nodiscard]] constexpr std::uint64_t bits() const { return bits_; }
  [[nodiscard]] constexpr std::uint32_t lower_half() const { return static_cast<std::uint32_t>(bits_); }
  [[nodiscard]] constexpr std::uint32_t upper_half() const { return static_cast<std::uint32_t>(bits_ >> 32); }

  [[nodiscard]] constexpr Header with_upper_half(std::uint32_t half) const { return with<32, 32>(half); }

  [[nodiscard]] constexpr bool has_length() const { return get<length_shift, 1>() != 0; }
  [[nodiscard]] constexpr Header for_length(bool has_length) const {
    return with<length_shift, 1>(has_length);
  }

  [[nodiscard]] constexpr bool is_awaited() const { return get<awaited_shift, 1>() != 0; }
  [[nodiscard]] constexpr Header with_awaited(bool awaited) const { return with<awaited_shift, 1>(awaited); }

  [[nodiscard]] constexpr bool is_forwarded() const { return (bits_ & forwarded_bit) != 0; }
  [[nodiscard]] constexpr Address forwardee() const { return bits_ - forwarded_bit; }

  [[nodiscard]] constexpr TypeIndex type_index() const {
    return TypeIndex{get<type_shift, type_index_bits>()};
  }
  [[nodiscard]] Type& type() const { return TypeTable::at(type_index()); }
  [[nodiscard]] constexpr bool is_filler() const { return type_index() == TypeIndex::filler; }

  [[nodiscard]] constexpr bool is_pinned() const { return get<pinned_shift, 1>() != 0; }
  [[nodiscard]] constexpr Header with_pin(bool pinned) const { return with<pinned_shift, 1>(pinned); }

  [[nodiscard]] constexpr bool is_anchored() const { return get<anchored_shift, 1>() != 0; }
  [[nodiscard]] constexpr Header with_anchor(bool anchored) const {
    return with<anchored_shift, 1>(anchored);
  }

  [[nodiscard]] constexpr bool may_move() const { return !is_pinned() && !is_anchored(); }

  [[nodiscard]] constexpr unsigned age() const { return get<age_shift, 4>(); }
  [[nodiscard]] constexpr Header aged() const { return with<age_shift, 4>(std::min(age() + 1, max_age)); }

  [[nodiscard]] constexpr Phase phase() const { return static_cast<Phase>(get<phase_shift, 3>()); }
  [[nodiscard]] constexpr Header with_phase(Phase phase) const { return with<phase_shift, 3>(phase); }
  [[nodiscard]] constexpr bool is_unfinished() const { return (bits_ & detail::under_construction_bit) != 0; }

  // Young again, so that the first young collection after the destructor frees the memory.
  [[nodiscard]] constexpr Header doomed() const {
    return of_new(type_index(), Phase::doomed)
        .with_anchor(true)
        .for_length(has_length())
        .with_upper_half(upper_half());
  }

 private:
  static constexpr std::uint64_t forwarded_bit = 1;
  static constexpr unsigned pinned_shift = 1;
  static constexpr unsigned age_shift = 4;
  static constexpr unsigned length_shift = 8;
  static constexpr unsigned phase_shift = 9;
  static constexpr unsigned awaited_shift = 12;
  static constexpr unsigned anchored_shift = 13;
  static constexpr unsigned type_shift = 32 - type_index_bits;
  static_assert(1U << phase_shift == detail::under_construction_bit &&
                2U << phase_shift == detail::watched_construction_bit);
  static_assert(1U << anchored_shift == TENURE_ANCHORED_HEADER &&
                1U << length_shift == TENURE_HEADER_HAS_LENGTH);

  template <unsigned shift, unsigned width>
  [[nodiscard]] constexpr std::uint32_t get() const {
    return (static_cast<std::uint32_t>(bits_) >> shift) & ((1U << width) - 1);
  }

  template <unsigned shift, unsigned width, class Value>
  [[nodiscard]] constexpr Header with(Value value) const {
    constexpr std::uint64_t mask = ((std::uint64_t{1} << width) - 1) << shift;
    return Header((bits_ & ~mask) | (static_cast<std::uint64_t>(value) << shift));
  }

  std::uint64_t bits_;
};

}  // namespace tenure::internal
