#include "roots/root_table.hpp"

#include <algorithm>
#include <new>
#include <utility>

#include "os/assert.hpp"
#include "os/sanitizers.hpp"
#include "os/spare_memory.hpp"

namespace tenure::internal {
namespace {

TENURE_UNINSTRUMENTED Address read_any_word(Address address) {
  return *reinterpret_cast<const volatile Address*>(address);
}

}  // namespace

// As a whole, so that entries are used again in the same order.
void RootTable::Cache::move_to(Cache& other, std::size_t most) {
  const std::size_t moved = std::min(most, count);
  if (moved == 0) return;
  Entry* const head = first;
  Entry* last = nullptr;
  for (std::size_t index = 0; index < moved; ++index) last = pop();
  *last = address_of(std::exchange(other.first, head)) | 1;
  other.count += moved;
}

void RootTable::renew(Cache& cache) const {
  if (is_void(cache)) cache = {.shrinks = shared_.shrinks};
}

RootTable::Entry* RootTable::add(Cache& cache, RootCell* cell) {
  renew(cache);
  if (cache.count == 0) {
    const std::lock_guard lock(mutex_);
    if (shared_.count == 0) add_chunk();
    shared_.move_to(cache, batch_size);
  }
  return cache.add(cell);
}

void RootTable::remove(Cache& cache, Entry* entry) {
  TENURE_ASSERT(!is_free(*entry) && Chunk::of(entry).kind == kind_);
  renew(cache);
  cache.push(entry);
  if (cache.count > 2 * batch_size) give_back(cache, batch_size);
}

void RootTable::give_back(Cache& cache, std::size_t most) {
  renew(cache);
  const std::lock_guard lock(mutex_);
  cache.move_to(shared_, most);
}

RootTable::Hiding RootTable::hide(const RootCell& cell) {
  const Address link = read_any_word(address_of(&cell) + word_size);
  if (link % word_size != 0 || link == 0 || (read_any_word(link) & ~(purpose_mask | 1)) != address_of(&cell))
    return Hiding::not_a_root;
  // The nodes of a list point at each other too.
  auto* const entry = reinterpret_cast<Entry*>(link);
  const Chunk& chunk = Chunk::of(entry);
  if (chunk.memory.size() != 2 * sizeof(Chunk) ||
      align_up(chunk.memory.address(), alignof(Chunk)) != address_of(&chunk))
    return Hiding::not_a_root;
  return is_free(std::exchange(*entry, *entry | 1)) ? Hiding::done_before : Hiding::done;
}

// The free list is rebuilt chunk by chunk, so that new Roots sit together and the other chunks can drain.
// That takes back the entries in the threads' caches.
void RootTable::shrink() {
  constexpr std::size_t chunks_always_kept = 4;
  if (chunks_.size() <= chunks_always_kept ||
      shared_.count <= chunks_.size() * chunks_[0]->entries.size() / 2)
    return;
  shared_ = {.shrinks = shared_.shrinks + 1};
  chunks_.erase_if([&](Chunk* chunk) {
    if (std::ranges::all_of(chunk->entries, is_free)) {
      os::Mapping().swap(chunk->memory);
      return true;
    }
    for (Entry& entry : chunk->entries) {
      if (is_free(entry)) shared_.push(&entry);
    }
    return false;
  });
}

void RootTable::add_chunk() {
  static_assert(sizeof(Chunk) == alignof(Chunk));
  os::Mapping memory;
  os::spare_memory::grow(memory, 2 * sizeof(Chunk), 2 * sizeof(Chunk));
  auto* const chunk = new (reinterpret_cast<void*>(align_up(memory.address(), alignof(Chunk)))) Chunk;
  chunk->memory.swap(memory);
  chunk->kind = kind_;
  for (Entry& entry : chunk->entries) shared_.push(&entry);
  chunks_.push_back(chunk);
}

}  // namespace tenure::internal
