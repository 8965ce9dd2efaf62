// Overwriting many slots at once, in pieces between which a pause can begin.
#include <algorithm>
#include <cstring>
#include <span>

#include <tenure/detail/barrier.hpp>

#include "heap/space.hpp"
#include "threads/mutator.hpp"

namespace tenure::detail::barrier {
namespace {

constexpr std::size_t piece_size = 256 * internal::kib;

// The C library may then not be used, since the marker could find half of a slot written.
bool is_being_marked(const void* memory) {
  return is_in_heap(memory) && internal::Space::current()->marking() == internal::OldMarking::running;
}

template <class Unit>
void move_in_units(void* to, const void* from, std::size_t bytes) {
  const std::size_t count = bytes / sizeof(Unit);
  for (std::size_t step = 0; step < count; ++step) {
    const std::size_t index = to < from ? step : count - 1 - step;
    store_relaxed(static_cast<Unit*>(to)[index], load_relaxed(static_cast<const Unit*>(from)[index]));
  }
}

// Dirties every card rather than look at each word: a young collection will do that once.
void copy_piece(void* to, const void* from, std::size_t bytes) {
  const internal::RuntimeCall call;
  const std::size_t misalignment = (address_of(to) | address_of(from) | bytes) % word_size;
  if (!is_being_marked(to) || misalignment % sizeof(std::uint32_t) != 0) {
    std::memmove(to, from, bytes);
  } else {
    misalignment == 0 ? move_in_units<std::uint64_t>(to, from, bytes)
                      : move_in_units<std::uint32_t>(to, from, bytes);
  }
  if (is_in_heap(to)) internal::Space::current()->cards.dirty({address_of(to), address_of(to) + bytes});
}

// Elements that have Fields are a whole number of them long.
void clear_piece(void* slots, std::size_t bytes) {
  using Bits = FieldWord::Bits;
  const internal::RuntimeCall call;
  if (!is_being_marked(slots)) {
    std::memset(slots, 0, bytes);
    return;
  }
  for (Bits& unit : std::span(static_cast<Bits*>(slots), bytes / sizeof(Bits))) store_relaxed(unit, Bits{});
}

}  // namespace

void copy_range(void* to, const void* from, std::size_t bytes) noexcept {
  for (std::size_t done = 0; done < bytes; done += piece_size) {
    const std::size_t size = std::min(piece_size, bytes - done);
    const std::size_t offset = to < from ? done : bytes - done - size;
    copy_piece(static_cast<std::byte*>(to) + offset, static_cast<const std::byte*>(from) + offset, size);
  }
}

void clear_long_range(void* slots, std::size_t bytes) noexcept {
  for (std::size_t done = 0; done < bytes; done += piece_size)
    clear_piece(static_cast<std::byte*>(slots) + done, std::min(piece_size, bytes - done));
}

}  // namespace tenure::detail::barrier
