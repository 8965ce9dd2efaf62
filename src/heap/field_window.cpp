#include "heap/field_window.hpp"

#include <algorithm>
#include <new>

#include "os/mapping.hpp"

namespace tenure::internal {
namespace {

using detail::NarrowWord;

constexpr std::size_t heap_offset = std::size_t{NarrowWord::first_aligned_code} << NarrowWord::shift;
constexpr std::size_t window_size = has_narrow_fields ? 16 * gib : 4096 * gib;

// A null Field leads here, at any offset that a member is likely to have.
constexpr std::size_t guard_size = 256 * kib;

}  // namespace

// The system fills the address space downwards from where it would map now. Starting well clear of that
// leaves the rest of the window free for later heaps.
FieldWindow::FieldWindow(std::size_t wanted, std::optional<WindowRest> rest) {
  if (has_narrow_fields && rest) {
    base_ = rest->base;
    if (try_heap_at(rest->begin, wanted)) return;
    throw std::bad_alloc();
  }
  const auto try_base = [&](Address base) {
    base_ = align_up(base, os::huge_page_size);
    return guard_.reserve_at(base_, guard_size) && try_heap_at(base_ + heap_offset, wanted);
  };
  const Address crowded = os::Reservation(guard_size).address();
  for (std::size_t distance = 32 * gib; distance <= 512 * gib; distance += 32 * gib) {
    if (try_base(distance < crowded ? crowded - distance : crowded + distance)) return;
  }
  // The program has vast mappings of its own, so the system has to find the room.
  const Address room = os::Reservation(os::huge_page_size + heap_offset + wanted).address();
  if (!try_base(room)) throw std::bad_alloc();
}

bool FieldWindow::try_heap_at(Address begin, std::size_t wanted) {
  const std::size_t size = std::min(wanted, subtract_or_zero(base_ + window_size, begin));
  return heap_.reserve_at(begin, size);
}

WindowRest FieldWindow::give_up_from(Address used_end) {
  heap_.truncate(std::min(align_up(used_end + 1, os::huge_page_size), heap().end) - heap().begin);
  return {base_, align_up(heap().end, os::huge_page_size)};
}

}  // namespace tenure::internal
