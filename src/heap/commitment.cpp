#include "heap/commitment.hpp"

#include <unistd.h>

#include <algorithm>
#include <bit>
#include <new>

#include "os/limits.hpp"
#include "os/mapping.hpp"
#include "os/spare_memory.hpp"

namespace tenure::internal {
namespace {

// The first touch of a huge page can take longer than allocating the prefaulter's lead does. So a dense table
// that is about to get to its huge pages is touched this far ahead.
constexpr std::size_t table_lead = os::huge_page_size / 2;

// Steps grow with the heap, since each takes a lock that page faults need too.
std::size_t with_room_to_grow(std::size_t bytes) {
  return align_up(bytes + std::min(bytes / 2, Commitment::lead + bytes / 8), os::huge_page_size);
}

// What a heap of this size leaves of `ulimit -d`. To recover from being full it needs the cleanup threads'
// stacks, and work lists with a word for each object, of which the smallest has two.
std::size_t room_to_collect(std::size_t bytes) { return 10 * mib + bytes / 2; }

}  // namespace

Commitment::Table::Table(std::size_t heap_bytes, std::size_t size_of_entry, unsigned granule_shift,
                         Use how_used)
    : entry_size(size_of_entry),
      shift(granule_shift),
      use(how_used),
      memory((heap_bytes >> shift) * entry_size) {
  if (use == Use::dense) memory.prefer_huge_pages();
}

// With the entry for the end itself.
std::size_t Commitment::Table::size_for(std::size_t heap_bytes) const {
  const std::size_t size = ((heap_bytes >> shift) + 1) * entry_size;
  return use == Use::dense && size > table_lead ? size + table_lead : size;
}

// A huge page must be committed whole before its first use.
bool Commitment::Table::cover(std::size_t heap_bytes) {
  const std::size_t size = size_for(heap_bytes);
  return memory.commit_at_least(
      size <= os::huge_page_size ? std::bit_ceil(size)
                                 : align_up(memory.address() + size, os::huge_page_size) - memory.address());
}

Commitment::Commitment(os::Reservation& heap) : heap_(heap) {
  heap_.prefer_huge_pages();
  if (!heap_.commit_at_least(os::huge_page_size)) throw std::bad_alloc();
  touchable_bytes_.store(heap_.committed());
}

const os::Reservation& Commitment::add_table(std::size_t entry_size, unsigned shift, Use use) {
  Table& table = tables_.emplace_back(heap_.size(), entry_size, shift, use);
  if (!table.cover(bytes())) throw std::bad_alloc();
  return table.memory;
}

// The tables first: a pause would otherwise have to wait for several of their huge pages.
void Commitment::populate(Span span) const {
  const auto touch = [&](Address begin, std::size_t size) {
    if (span.end - heap_.address() <= touchable_bytes_.load()) os::populate(begin, size);
  };
  is_populating_.store(true);
  for (const Table& table : tables_) {
    if (table.use == Use::sparse) continue;
    const auto offset_for = [&](Address address) {
      return std::min(table.size_for(address - heap_.address()), table.memory.size());
    };
    const std::size_t begin = align_down(offset_for(span.begin), static_cast<std::size_t>(::getpagesize()));
    touch(table.memory.address() + begin, offset_for(span.end) - begin);
  }
  touch(span.begin, span.size());
  is_populating_.store(false);
}

bool Commitment::cover(std::size_t bytes) {
  const bool is_covered = bytes <= heap_.committed();
  if (is_covered && bytes + std::min(bytes / 2, lead) <= heap_.committed()) return true;
  touchable_bytes_.store(0);
  if (is_covered && is_populating_.load()) return true;  // a later call will do it
  os::spare_memory::restore();                           // or the heap might take its place
  const std::size_t room = subtract_or_zero(os::room_under_data_limit(), room_to_collect(bytes));
  const auto grow_to = [&](std::size_t size) { return size - heap_.committed() <= room && commit(size); };
  const bool has_room = grow_to(with_room_to_grow(bytes)) || is_covered || grow_to(bytes);
  touchable_bytes_.store(heap_.committed());
  return has_room;
}

bool Commitment::commit(std::size_t bytes) {
  return std::ranges::all_of(tables_, [&](Table& table) { return table.cover(bytes); }) &&
         heap_.commit_at_least(bytes);
}

void Commitment::shrink_to(std::size_t bytes) {
  const std::size_t kept = std::min(with_room_to_grow(bytes), heap_.committed());
  touchable_bytes_.store(kept);
  os::discard_whole_pages(heap_.address() + kept, heap_.committed() - kept);  // some were touched ahead
  heap_.commit_at_most(kept);
}

}  // namespace tenure::internal
