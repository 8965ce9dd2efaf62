#include "heap/prefaulter.hpp"

#include <algorithm>

#include "os/mapping.hpp"

namespace tenure::internal {
namespace {

constexpr std::size_t prefault_distance = 4 * os::huge_page_size;
constexpr std::size_t least_prefaulted_heap = 16 * mib;
static_assert(prefault_distance + os::huge_page_size <= Commitment::lead);

}  // namespace

Prefaulter::~Prefaulter() {
  is_stopping_.store(true);
  changed_.notify();
  thread_.join();
}

void Prefaulter::note_frontier(Address frontier) {
  const Address page = align_up(frontier, os::huge_page_size);
  if (page == next_page_.load(std::memory_order_relaxed) || !heap_.contains(page)) return;
  next_page_.store(page, std::memory_order_relaxed);
  if (page > heap_.begin + least_prefaulted_heap && !thread_.exists())
    wants_to_start_.store(true, std::memory_order_relaxed);
  changed_.notify();
}

void Prefaulter::start() {
  wants_to_start_.store(false, std::memory_order_relaxed);
  thread_.ensure<&Prefaulter::run>("tenure-touch", *this, os::small_stack_size);
}

void Prefaulter::run() {
  Address page = 0;
  while (!is_stopping_.load()) {
    const os::Event::Ticket ticket = changed_.ticket();
    const Address next = next_page_.load(std::memory_order_relaxed);
    // If the allocator has caught up, leave it the page that it is about to touch. If the heap has shrunk,
    // follow.
    if (page <= next || page > next + prefault_distance) page = next + os::huge_page_size;
    if (page < std::min(next + prefault_distance, heap_.end)) {
      memory_.populate({page, page + os::huge_page_size});
      page += os::huge_page_size;
    } else if (!is_stopping_.load() && !thread_.await_work(changed_, ticket) && thread_.retire()) {
      return;
    }
  }
}

}  // namespace tenure::internal
