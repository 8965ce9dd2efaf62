#include <tenure/detail/weak_table.hpp>

#include <algorithm>

#include <tenure/detail/allocation.hpp>
#include <tenure/heap.hpp>
#include <tenure/make.hpp>
#include <tenure/stats.hpp>

#include "threads/mutator.hpp"

namespace tenure::detail {
namespace {

// Doubling it fills an index of each size to its limit.
constexpr std::size_t min_capacity = 6;

// Entries with up to this many times the capacity that is wanted are reused.
constexpr std::size_t max_oversize = 4;

// Would they take more than a sixteenth of the heap?
bool are_costly(std::size_t entries, std::size_t entry_size) {
  constexpr std::size_t few = 4096;  // not even in the smallest heap, so small maps are spared stats()
  return entries > few && entries > stats().max_bytes / 16 / entry_size;
}

}  // namespace

// Not a Sequence, whose elements are traced without their holder: these need its counter.
Root<WeakEntries> WeakEntries::create(std::size_t capacity) {
  static constinit TypeInfo type{.size = sizeof(WeakEntries),
                                 .element_size = sizeof(Entry),
                                 .name = type_name<WeakEntries>(),
                                 .trace_elements = &trace_entries};
  void* const storage = allocate_with_elements<sizeof(WeakEntries), sizeof(Entry)>(type, capacity);
  Root<WeakEntries> entries(static_cast<WeakEntries*>(storage));
  Construction construction(storage);
  construction.finish();
  return entries;
}

void WeakEntries::trace_entries(void* object, std::size_t first, std::size_t last, Tracer& tracer) {
  WeakEntries& entries = *static_cast<WeakEntries*>(object);
  last = std::min(last, __atomic_load_n(&entries.used_, __ATOMIC_ACQUIRE));
  for (std::size_t position = first; position < last; ++position)
    entries.at(position).pair.trace_counting(tracer, entries.vacant_);
}

// The entries can still be read until the next collection, which will not trace them.
void WeakEntries::forget_all() noexcept {
  used_ = 0;
  vacant_ = 0;
  ++version_;
}

void WeakTable::add(MixedHash hash, void* key, void* value) noexcept {
  const internal::RuntimeCall whole_step;
  const std::size_t position = entries_->used_;
  WeakEntries::Entry& entry = entries_->at(position);
  entry.pair.set(key != nullptr ? key : entries_.get(), value);
  entry.hash = hash;
  // Only now, or a concurrent marking might read what an earlier entry left here.
  __atomic_store_n(&entries_->used_, position + 1, __ATOMIC_RELEASE);
  index_.insert(hash, position);
  ++entries_->version_;
}

void WeakTable::erase(std::size_t position) noexcept {
  const internal::RuntimeCall whole_step;
  WeakEntries::Entry& entry = entries_->at(position);
  index_.erase(entry.hash, position);
  entry.pair.reset();
  ++entries_->vacant_;
  ++entries_->version_;
}

void WeakTable::clear() noexcept {
  const internal::RuntimeCall whole_step;
  if (entries_) entries_->forget_all();
  entries_ = nullptr;
  index_.adopt(nullptr);
}

std::size_t WeakTable::count_live(std::size_t most) const {
  std::size_t count = 0;
  for (std::size_t position = 0; entries_ && position < entries_->used_ && count < most; ++position)
    count += entries_->at(position).pair.borrow_key() != nullptr ? 1 : 0;
  return count;
}

// The size counts keys that are dead but not yet collected, and Eden can hold so many that their entries
// would not fit in the heap. So a collection tests it before costly growth, and before OutOfMemory.
void WeakTable::rebuild(std::size_t room) {
  const auto wanted = [&] { return std::max({min_capacity, uncleared() + room, 2 * uncleared()}); };
  const std::size_t present = entries_ ? entries_->capacity_ : 0;
  const bool was_crowded = wanted() > present;
  if (was_crowded && are_costly(2 * uncleared(), sizeof(WeakEntries::Entry))) collect_young();

  for (;;) {
    const std::size_t capacity = wanted();
    // A crowded table will fill again. Shrinking and regrowing it would leave one copy after another in Old.
    if (capacity <= present && (was_crowded || present <= max_oversize * capacity)) {
      index_.clear();
      return refill_from(*entries_);
    }
    try {
      return reallocate(capacity);
    } catch (const OutOfMemory&) {
      if (wanted() == capacity) throw;
    }
  }
}

void WeakTable::reallocate(std::size_t capacity) {
  const Root<WeakEntries> entries = WeakEntries::create(capacity);
  const Root<HashIndex> index = make<HashIndex>();
  index->reserve(capacity);

  const Root<WeakEntries> old = entries_;
  entries_ = entries;
  index_.swap(*index);
  if (old) refill_from(*old);
}

// The index is empty. `source` may be the table's own entries, since each only ever moves down. Any other is
// left empty because, dead in Old, it would keep young values alive for as long as their keys.
void WeakTable::refill_from(WeakEntries& source) noexcept {
  const internal::RuntimeCall whole_step;
  const std::size_t used = source.used_;
  source.forget_all();
  for (std::size_t position = 0; position < used; ++position) {
    if (Root<void> key; source.take_key(position, key))
      add(source.at(position).hash, key.get(), source.value_at(position));
  }
}

}  // namespace tenure::detail
