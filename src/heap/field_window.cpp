#include "heap/field_window.hpp"

#include <algorithm>
#include <new>

namespace tenure::internal {
namespace {

using detail::NarrowWord;

constexpr std::size_t heap_offset = std::size_t{NarrowWord::first_aligned_code} << NarrowWord::shift;
constexpr std::size_t window_size = has_narrow_fields ? 16 * gib : 4096 * gib;

// A null Field leads here, at any offset that a member is likely to have.
constexpr std::size_t guard_size = 256 * kib;

constexpr std::size_t max_tries = 16;

}  // namespace

// The system fills the address space downwards from where it would map now. Starting well clear of that
// leaves the rest of the window free for later heaps.
FieldWindow::FieldWindow(std::size_t needed, std::size_t wanted, std::optional<WindowRest> rest) {
  if (has_narrow_fields && rest) {
    base_ = rest->base;
    if (!try_heap_at(rest->begin, needed, wanted)) throw std::bad_alloc();
    return;
  }
  const Address crowded = align_down(os::Mapping(guard_size).address(), os::huge_page_size);
  const std::size_t step = align_up(std::max(32 * gib, 2 * wanted), os::huge_page_size);
  for (std::size_t distance = step; distance <= max_tries * step; distance += step) {
    base_ = distance < crowded ? crowded - distance : crowded + distance;
    if (guard_.map_at(base_, guard_size, os::Access::none) &&
        try_heap_at(base_ + heap_offset, needed, wanted))
      return;
  }
  throw std::bad_alloc();
}

bool FieldWindow::try_heap_at(Address begin, std::size_t needed, std::size_t wanted) {
  const std::size_t size = std::min(wanted, subtract_or_zero(base_ + window_size, begin));
  return size >= needed && heap_.map_at(begin, size, os::Access::read_write);
}

WindowRest FieldWindow::give_up_from(Address used_end) {
  heap_.truncate(std::min(align_up(used_end + 1, os::huge_page_size), heap().end) - heap().begin);
  return {base_, align_up(heap().end, os::huge_page_size)};
}

}  // namespace tenure::internal
