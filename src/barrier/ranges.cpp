// Overwriting many slots at once, in pieces between which a pause can begin.
#include <algorithm>
#include <cstring>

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

// Calls write(offset, Unit()) for the widest units that the destination allows, so that each slot is in one.
template <class Write>
void for_each_unit(const void* to, std::size_t bytes, bool goes_up, Write write) {
  for (std::size_t left = bytes; left > 0;) {
    const Address edge = address_of(to) + (goes_up ? bytes - left : left);
    const auto fits = [&](std::size_t size) { return edge % size == 0 && left >= size; };
    const auto step = [&](auto unit) {
      write(goes_up ? bytes - left : left - sizeof unit, unit);
      return sizeof unit;
    };
    if (fits(sizeof(std::uint64_t))) {
      left -= step(std::uint64_t{});
    } else {
      left -= fits(sizeof(std::uint32_t)) ? step(std::uint32_t{}) : step(std::uint8_t{});
    }
  }
}

template <class Unit>
void store_unit(void* to, std::size_t offset, Unit unit) {
  store_relaxed(*reinterpret_cast<Unit*>(address_of(to) + offset), unit);
}

// Dirties every card rather than look at each word: a young collection will do that once.
void copy_piece(void* to, const void* from, std::size_t bytes) {
  const internal::RuntimeCall call;
  if (is_being_marked(to)) {
    for_each_unit(to, bytes, to < from, [=](std::size_t offset, auto unit) {
      std::memcpy(&unit, static_cast<const std::byte*>(from) + offset, sizeof unit);
      store_unit(to, offset, unit);
    });
  } else {
    std::memmove(to, from, bytes);
  }
  if (is_in_heap(to)) internal::Space::current()->cards.dirty({address_of(to), address_of(to) + bytes});
}

void clear_piece(void* slots, std::size_t bytes) {
  const internal::RuntimeCall call;
  if (is_being_marked(slots)) {
    for_each_unit(slots, bytes, true,
                  [=](std::size_t offset, auto zero) { store_unit(slots, offset, zero); });
  } else {
    std::memset(slots, 0, bytes);
  }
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
