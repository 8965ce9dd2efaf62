// Where the collector finds the Roots that are not on a stack. Each has an entry that points back at it.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <mutex>
#include <span>
#include <utility>

#include <tenure/detail/root_cell.hpp>

#include "heap/address.hpp"
#include "os/mapped_vector.hpp"

namespace tenure::internal {

using detail::RootCell;
using detail::RootKind;

// What a Root is for, if Tenure made it. Only leak reports ask.
enum class RootPurpose : std::uint8_t { unknown = 0, c_handle = 2, thread_locals = 4, cleaner = 6 };

// For one kind of Root. Only the RootSet has one.
class RootTable {
 public:
  // A RootCell's address plus its RootPurpose, or with the low bit set, the next free entry's.
  using Entry = Address;
  static constexpr Entry purpose_mask = 6;
  static bool is_free(Entry entry) { return (entry & 1) != 0; }

  // Free entries that one thread uses without locking.
  struct Cache {
    TENURE_INLINE void push(Entry* entry) {
      *entry = address_of(std::exchange(first, entry)) | 1;
      ++count;
    }
    TENURE_INLINE Entry* pop() {
      --count;
      return std::exchange(first, reinterpret_cast<Entry*>(*first - 1));
    }
    TENURE_INLINE Entry* add(RootCell* cell) {
      Entry* const entry = pop();
      *entry = address_of(cell);
      return entry;
    }
    void move_to(Cache& other, std::size_t most);

    Entry* first = nullptr;
    std::size_t count = 0;
    std::size_t shrinks = 0;  // it is void unless that is the table's number
  };

  // A chunk's entries come in groups, and a set of those is a bit for each.
  using Groups = std::uint64_t;
  static constexpr Groups all_groups = ~Groups{0};
  static constexpr std::size_t group_size = 64;

  struct alignas(32 * kib) Chunk {
    os::Mapping memory;  // that holds this chunk
    RootKind kind{};
    Groups dirty = 0;  // have had a store that matters, or name a young object: young collections visit these
    Groups unmarked = 0;  // a concurrent marking has yet to visit these
    std::array<Entry, (32 * kib - sizeof(os::Mapping)) / sizeof(Entry) - 3> entries{};

    static Chunk& of(const Entry* entry) {
      return *reinterpret_cast<Chunk*>(align_down(address_of(entry), sizeof(Chunk)));
    }

    [[nodiscard]] Groups group_of(const Entry* entry) const {
      return Groups{1} << static_cast<std::size_t>(entry - entries.data()) / group_size;
    }

    // Calls visit(slot) for each Root in these groups.
    template <class Visit>
    void for_each_slot(Groups groups, Visit visit) const {
      for (; groups != 0; groups &= groups - 1) {
        const auto rest =
            std::span(entries).subspan(static_cast<unsigned>(std::countr_zero(groups)) * group_size);
        for (const Entry& entry : rest.first(std::min(group_size, rest.size()))) {
          if (is_free(entry)) continue;
          // A Root whose memory was reused without its destructor having run no longer points back.
          auto* const cell = reinterpret_cast<RootCell*>(entry & ~purpose_mask);
          if (static_cast<Address>(cell->link()) == address_of(&entry)) visit(cell->slot());
        }
      }
    }
  };

  constexpr explicit RootTable(RootKind kind) : kind_(kind) {}

  // Whether the cache can do that by itself. An empty one cannot, since its thread may not have used it yet.
  [[nodiscard]] bool can_add(const Cache& cache) const { return cache.count != 0 && !is_void(cache); }
  [[nodiscard]] bool can_remove(const Cache& cache) const {
    return cache.count - 1 < 2 * batch_size && !is_void(cache);
  }
  Entry* add(Cache& cache, RootCell* cell);
  void remove(Cache& cache, Entry* entry);

  void give_back(Cache& cache, std::size_t most = SIZE_MAX);

  // In a pause: has a Root's entry read as free, and then no longer. `cell` may be any memory at all, and
  // finding that out may fault.
  enum class Hiding : std::uint8_t { done, done_before, not_a_root };
  static Hiding hide(const RootCell& cell);
  static void reveal(const RootCell& cell) { *reinterpret_cast<Entry*>(cell.link()) &= ~Entry{1}; }

  // In a pause. It counts those in the threads' caches too.
  [[nodiscard]] std::size_t entries_in_use() const {
    return chunks_.empty() ? 0 : chunks_.size() * chunks_[0]->entries.size() - shared_.count;
  }

  // In a pause. Releases the empty chunks, if most entries are free.
  void shrink();

  [[nodiscard]] const os::MappedVector<Chunk*>& chunks() const { return chunks_; }

  std::mutex& mutex() { return mutex_; }

 private:
  static constexpr std::size_t batch_size = 512;

  [[nodiscard]] bool is_void(const Cache& cache) const { return cache.shrinks != shared_.shrinks; }
  void renew(Cache& cache) const;
  void add_chunk();

  RootKind kind_;
  std::mutex mutex_;
  Cache shared_;
  os::MappedVector<Chunk*> chunks_;
};

}  // namespace tenure::internal
