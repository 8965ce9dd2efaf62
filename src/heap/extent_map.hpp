// A set of objects, as one bit for each word of the heap.
//
// An object has a bit set for every word but its last:
//
//     words   | H . . | H . | - - - | H . . . |      H is a header, - is free
//     bits    | 1 1 0 | 1 0 | 0 0 0 | 1 1 1 0 |
//
// So the bits alone tell where objects start (a set bit after a clear one), where they end, and where the
// holes are. And for any pointer into a payload, the bit of the word before it says whether the object is in
// the set. An object that has a run of regions to itself sets only its first bit.
#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <functional>
#include <numeric>
#include <utility>

#include "heap/object.hpp"
#include "heap/region.hpp"
#include "heap/side_table.hpp"

namespace tenure::internal {

inline constexpr unsigned block_shift = 9;
inline constexpr std::size_t block_size = std::size_t{1} << block_shift;  // the heap under one word of bits

inline constexpr std::size_t smallest_object = 2 * word_size;

// How much of an object a map covers.
constexpr std::size_t mapped_size_of(std::size_t size) {
  return size <= max_shared_size ? size : smallest_object;
}

constexpr unsigned bit_of(Address address) { return (address / word_size) % 64; }

// The questions about such a set. `Self` has bits(address), the word for that address's block.
template <class Self>
class Extents {
 public:
  // `word` is an object's header, or any other word of it but the last.
  [[nodiscard]] TENURE_INLINE bool has(Address word) const {
    return ((self().bits(word) >> bit_of(word)) & 1) != 0;
  }

  [[nodiscard]] TENURE_INLINE std::uint64_t starts(Address block) const {
    return self().bits(block) & ~followers(block);
  }
  [[nodiscard]] TENURE_INLINE std::uint64_t covered(Address block) const {
    return self().bits(block) | followers(block);
  }

  // The object for which has(word).
  [[nodiscard]] Object* object_at(Address word) const {
    return Object::at(end_of_last(word, [&](Address block) { return ~self().bits(block); }));
  }

  // Null unless an object covers `address`.
  [[nodiscard]] Object* covering(Address address) const {
    if (has(address)) return object_at(address);
    return address % region_size >= word_size && has(address - word_size) ? object_at(address - word_size)
                                                                          : nullptr;
  }

  // Where the hole that holds `address` begins.
  [[nodiscard]] Address start_of_hole(Address address) const {
    return end_of_last(address, [&](Address block) { return covered(block); });
  }

  // The first hole in `range`, which ends with its region. Empty if there is none.
  [[nodiscard]] TENURE_INLINE Span first_hole(Span range) const {
    const Address begin = first_in(range, [&](Address block) { return ~covered(block); });
    return {begin, first_in({begin, range.end}, [&](Address block) { return self().bits(block); })};
  }

  // Calls visit(object) for each that starts in `blocks`.
  template <class Visit>
  TENURE_INLINE void for_each_starting(Span blocks, Visit visit) const {
    for (Address block = blocks.begin; block < blocks.end; block += block_size)
      for_each_bit(block, starts(block), visit);
  }

  // Calls visit(object) for each that overlaps `range`, which is whole words of one region.
  template <class Visit>
  TENURE_INLINE void for_each_overlapping(Span range, Visit visit) const {
    if (Object* const first = covering(range.begin); first != nullptr && first->start() < range.begin)
      visit(first);
    for (Address begin = range.begin; begin < range.end;) {
      const Address block = align_down(begin, block_size);
      const Address end = std::min(range.end, block + block_size);
      for_each_bit(block, starts(block) & from_bit(begin) & up_to_bit(end - word_size), visit);
      begin = end;
    }
  }

  template <class Visit>
  TENURE_INLINE static void for_each_bit(Address block, std::uint64_t bits, Visit& visit) {
    for (; bits != 0; bits &= bits - 1)
      visit(Object::at(block + static_cast<unsigned>(std::countr_zero(bits)) * word_size));
  }

 private:
  friend Self;
  Extents() = default;

  [[nodiscard]] const Self& self() const { return static_cast<const Self&>(*this); }

  static std::uint64_t from_bit(Address word) { return ~std::uint64_t{0} << bit_of(word); }
  static std::uint64_t up_to_bit(Address word) { return ~std::uint64_t{0} >> (63 - bit_of(word)); }

  // The words that follow one whose bit is set.
  [[nodiscard]] TENURE_INLINE std::uint64_t followers(Address block) const {
    return self().bits(block) << 1 | (block % region_size == 0 ? 0 : self().bits(block - block_size) >> 63);
  }

  // The first word in `range` whose bit is set in bits_of(block), or else the range's end.
  template <class BitsOf>
  TENURE_INLINE static Address first_in(Span range, BitsOf bits_of) {
    std::uint64_t mask = from_bit(range.begin);
    for (Address block = align_down(range.begin, block_size); block < range.end; block += block_size) {
      if (const std::uint64_t found = bits_of(block) & mask; found != 0)
        return block + static_cast<unsigned>(std::countr_zero(found)) * word_size;
      mask = ~std::uint64_t{0};
    }
    return range.end;
  }

  // The end of the last such word up to `word`, or else the start of its region.
  template <class BitsOf>
  TENURE_INLINE static Address end_of_last(Address word, BitsOf bits_of) {
    Address block = align_down(word, block_size);
    std::uint64_t found = bits_of(block) & up_to_bit(word);
    while (found == 0 && block % region_size != 0) found = bits_of(block -= block_size);
    return block + static_cast<unsigned>(std::bit_width(found)) * word_size;
  }
};

// Any thread may read it. One at a time may change the bits of a region.
class ExtentMap : public Extents<ExtentMap> {
 public:
  explicit ExtentMap(Commitment& heap, Commitment::Use use = Commitment::Use::dense) : table(heap, use) {}

  [[nodiscard]] TENURE_INLINE std::uint64_t bits(Address address) const {
    return __atomic_load_n(&table[address], __ATOMIC_ACQUIRE);
  }

  // Whoever sees the object's first bit also sees what this thread did before.
  TENURE_INLINE void add(Address start, std::size_t size) const {
    for_each_word(start, size, [](std::uint64_t& word, std::uint64_t bits) {
      __atomic_store_n(&word, load_relaxed(word) | bits, __ATOMIC_RELEASE);
    });
  }

  // False if it is there already.
  TENURE_INLINE bool try_add(Address start, std::size_t size) const {
    std::uint64_t& word = table[start];
    const std::uint64_t bits = load_relaxed(word);
    if ((bits >> bit_of(start) & 1) != 0) return false;
    if (const std::size_t count = size / word_size - 1; bit_of(start) + count < 64) [[likely]] {
      store_relaxed(word, bits | ((std::uint64_t{1} << count) - 1) << bit_of(start));
    } else {
      add(start, size);
    }
    return true;
  }

  TENURE_INLINE void prefetch(Span blocks) const {
    constexpr std::size_t heap_per_line = cache_line_size / word_size * block_size;
    for (Address block = blocks.begin; block < blocks.end; block += heap_per_line)
      __builtin_prefetch(&table[block]);
  }

  // While no thread changes them.
  [[nodiscard]] bool has_any_in(Span blocks) const {
    return std::reduce(&table[blocks.begin], &table[blocks.end], std::uint64_t{0}, std::bit_or()) != 0;
  }

  void add_all(const ExtentMap& other, Span blocks) const {
    for (Address block = blocks.begin; block < blocks.end; block += block_size)
      table[block] |= other.table[block];
  }

  // Calls set(word, bits) for each word of the table that has bits for the object.
  template <class Set>
  TENURE_INLINE void for_each_word(Address start, std::size_t size, Set set) const {
    std::uint64_t* word = &table[start];
    std::size_t end = bit_of(start) + size / word_size - 1;
    std::uint64_t bits = ~std::uint64_t{0} << bit_of(start);
    for (; end > 64; end -= 64) [[unlikely]]
      set(*word++, std::exchange(bits, ~std::uint64_t{0}));
    set(*word, bits & ~std::uint64_t{0} >> (64 - end));
  }

  SideTable<std::uint64_t, block_shift> table;
};

// The objects that are in either of two maps.
class ExtentUnion : public Extents<ExtentUnion> {
 public:
  ExtentUnion(const ExtentMap& left, const ExtentMap& right) : left_(left), right_(right) {}

  [[nodiscard]] TENURE_INLINE std::uint64_t bits(Address address) const {
    return left_.bits(address) | right_.bits(address);
  }

 private:
  const ExtentMap& left_;
  const ExtentMap& right_;
};

}  // namespace tenure::internal
