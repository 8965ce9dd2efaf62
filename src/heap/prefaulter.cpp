#include "heap/prefaulter.hpp"

#include <algorithm>

#include "os/mapping.hpp"

namespace tenure::internal {
namespace {

constexpr std::size_t prefault_distance = 4 * os::huge_page_size;
constexpr std::size_t least_prefaulted_heap = 16 * mib;
static_assert(prefault_distance + os::huge_page_size <= Commitment::lead);

}  // namespace

void Prefaulter::note_frontier(Address frontier) {
  const Address page = align_up(frontier, os::huge_page_size);
  if (page == above_frontier_.load() || !heap_.contains(page)) return;
  above_frontier_.store(page);
  if (page > heap_.begin + least_prefaulted_heap) is_called_.store(true);
}

// Zero if there is none. If the allocator has caught up, this leaves it the page that it is about to touch.
// If the heap has shrunk, this follows.
Address Prefaulter::next_to_touch() const {
  const Address first = above_frontier_.load();
  const bool is_ahead = touched_end_ > first && touched_end_ <= first + prefault_distance;
  const Address page = is_ahead ? touched_end_ : first + os::huge_page_size;
  const bool is_worth_it = first > heap_.begin + least_prefaulted_heap;
  return is_worth_it && page < std::min(first + prefault_distance, heap_.end) ? page : 0;
}

void Prefaulter::touch_next() {
  const Address page = next_to_touch();
  if (page == 0) return;
  touched_end_ = page + os::huge_page_size;
  memory_.populate({page, touched_end_});
}

}  // namespace tenure::internal
