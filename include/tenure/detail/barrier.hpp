// Every access to a pointer that the collector has to know of is one of these operations.
//
//   store, store_atomically   a Field gets a new value
//   store_root                so does a Root
//   initialize                a Field comes to be
//   clear, clear_range        Fields become null
//   copy_range                slots are overwritten in bulk
//   read_weak                 a pointer that a collection may clear is read
//
// Each passes the thread's door, which also attaches one that has had only raw pointers so far. That, and the
// part that C shares, is in fast_paths.h.
#pragma once

#include <cstddef>
#include <cstdint>

#include <tenure/detail/layout.hpp>
#include <tenure/detail/slot.hpp>
#include <tenure/detail/thread_context.hpp>

namespace tenure::detail::barrier {

// How a Field came to be, which decides whether it may exist outside the heap.
enum class Origin : std::uint8_t { constructed, moved };

// The slow paths.
void store_slowly(Slot slot, void* value) noexcept;
void note_new_field(Slot slot, Origin origin, std::uint64_t value) noexcept;
void* read_weak_slowly(Slot slot) noexcept;
void clear_long_range(void* slots, std::size_t bytes) noexcept;

TENURE_INLINE Address target_of(NarrowWord::Bits bits) { return address_of(NarrowWord::decode(bits)); }
TENURE_INLINE Address target_of(WideWord::Bits bits) { return address_of(bits) & TENURE_ADDRESS_MASK; }

template <class Word>
TENURE_INLINE void store(typename Word::Bits& slot, typename Word::Bits value) {
  tenure_before_drop();
  const Address place = tenure_hold(&slot);
  if (tenure_is_unwatched(place) || tenure_watch_store(place, target_of(value))) [[likely]] {
    slot = value;
    commit_to_memory(slot);
    tenure_keep(place);
  } else {
    store_slowly(Slot::at<Word>(place), Word::decode(value));
    tenure_after_slow_store(&slot);
  }
  assume_attached();
}

// `write()` does the store, to a slot in the heap.
template <class Bits, class Write>
TENURE_INLINE void store_atomically(Bits& slot, Write write) {
  tenure_before_drop();
  const Address place = tenure_hold(&slot);
  pass_door();
  tenure_dirty_card(place, tenure_heap.size);
  write();
  commit_to_memory(slot);
  tenure_keep(place);
}

// The Root has seen to the door.
TENURE_INLINE void store_root(void*& slot, void* object) {
  tenure_before_drop();
  slot = object;
  commit_to_memory(slot);
}

// Before a constructor runs on `storage`, whose cards are dirty or need not be. `fields` has a bit for each
// place in it that is known to be traced.
TENURE_INLINE void expect_fields(const void* storage, std::uint64_t fields) {
  TENURE_THREAD.building = address_of(storage);
  TENURE_THREAD.expected_fields = fields;
}

// The same for one Field of a container, which is traced wherever it is.
TENURE_INLINE void prepare_field(const void* place) {
  const Address held = tenure_hold(place);
  pass_door();
  tenure_dirty_card(held, tenure_heap.size);
  expect_fields(place, 1);
  commit_to_memory(TENURE_THREAD.building);
  tenure_keep(held);
}

TENURE_INLINE std::uint64_t word_of(NarrowWord::Bits bits) { return bits; }
TENURE_INLINE std::uint64_t word_of(WideWord::Bits bits) { return address_of(bits); }

// After the slot has got its first value. One that was not expected leaves a note, by which the next
// collection tells whether TENURE_FIELDS lists it.
template <class Bits>
TENURE_INLINE void initialize(Bits& slot, Origin origin = Origin::constructed) {
  const Bits value = slot;
#ifdef __clang__
  static_cast<volatile Bits&>(slot) = value;  // after any asm statement it would read the context again
#else
  commit_to_memory(slot);
#endif
  const Address building = TENURE_THREAD.building;
  const std::uint64_t expected = TENURE_THREAD.expected_fields;
  // To the slot's second byte, since only so does gcc 12 see that the distance is a constant.
  const std::size_t distance = address_of(reinterpret_cast<const char*>(&slot) + 1) - building;
  const std::size_t place = distance / sizeof(FieldWord::Bits);
  if (place < mask_length && (expected >> place & 1) != 0) [[likely]]
    return;
  note_new_field(&slot, origin, word_of(value));
  // So that the optimiser has them at hand for the next Field, on either path.
  TENURE_THREAD.building = building;
  TENURE_THREAD.expected_fields = expected;
  assume_attached();
}

template <class Bits>
TENURE_INLINE void clear(Bits& slot) {
  tenure_before_drop();
  if (address_of(&slot) - tenure_heap.base < TENURE_THREAD.known_heap_size) [[likely]] {
    slot = Bits{};
  } else {
    store_slowly(&slot, nullptr);
    tenure_after_slow_store(&slot);
  }
  assume_attached();
}

TENURE_INLINE void clear_range(void* slots, std::size_t bytes) {
  constexpr std::size_t few_stores = 64;
  tenure_before_drop();
  if (bytes > few_stores) return clear_long_range(slots, bytes);
  pass_door();
  __builtin_memset(slots, 0, bytes);
  asm volatile("" : : "r"(slots) : "memory");  // gcc drops a memset that a constructor follows
}

// As memmove. Either range may be outside the heap.
void copy_range(void* to, const void* from, std::size_t bytes) noexcept;

// Nothing owns the result. The door is tested last, since a pause may come between any two of these steps.
TENURE_INLINE void* read_weak(Slot slot) {
  void* const object = slot.load(__ATOMIC_ACQUIRE);
  const bool may_be_dead = load_relaxed(tenure_heap.has_dead_to_clear);
  __atomic_signal_fence(__ATOMIC_SEQ_CST);
  return !may_be_dead && is_door_open() ? object : read_weak_slowly(slot);
}

}  // namespace tenure::detail::barrier
