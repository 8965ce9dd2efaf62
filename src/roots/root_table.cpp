#include "roots/root_table.hpp"

#include <algorithm>
#include <new>
#include <utility>

#include "os/assert.hpp"
#include "os/sanitizers.hpp"
#include "os/spare_memory.hpp"

namespace tenure::internal {
namespace {

constexpr std::size_t batch_size = 128;

void push(RootTable::Cache& list, RootTable::Entry* entry) {
  *entry = address_of(std::exchange(list.first, entry)) | 1;
  ++list.count;
}

RootTable::Entry* pop(RootTable::Cache& list) {
  --list.count;
  return std::exchange(list.first, reinterpret_cast<RootTable::Entry*>(*list.first - 1));
}

TENURE_UNINSTRUMENTED Address read_any_word(Address address) {
  return *reinterpret_cast<const volatile Address*>(address);
}

void transfer(RootTable::Cache& from, RootTable::Cache& to, std::size_t count) {
  for (count = std::min(count, from.count); count > 0; --count) push(to, pop(from));
}

}  // namespace

RootTable::Entry* RootTable::add(Cache& cache, RootCell* cell) {
  renew(cache);
  if (cache.count == 0) {
    const std::lock_guard lock(mutex_);
    if (shared_.count == 0) add_chunk();
    transfer(shared_, cache, batch_size);
  }
  Entry* const entry = pop(cache);
  *entry = address_of(cell);
  return entry;
}

void RootTable::remove(Cache& cache, Entry* entry) {
  TENURE_ASSERT(!is_free(*entry) && Chunk::of(entry).kind == kind_);
  renew(cache);
  push(cache, entry);
  if (cache.count > 2 * batch_size) {
    const std::lock_guard lock(mutex_);
    transfer(cache, shared_, batch_size);
  }
}

void RootTable::flush(Cache& cache) {
  renew(cache);
  const std::lock_guard lock(mutex_);
  transfer(cache, shared_, cache.count);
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
      if (is_free(entry)) push(shared_, &entry);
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
  for (Entry& entry : chunk->entries) push(shared_, &entry);
  chunks_.push_back(chunk);
}

}  // namespace tenure::internal
