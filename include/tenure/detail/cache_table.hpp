// What LruCache and SoftCache share: a lock, and a hash table of entries that are managed objects.
//
// It is chained through its entries, unlike a HashMap, so that nothing is allocated while the lock is held.
// An allocation that finds the heap full waits for cleanup, and the cleanup thread needs the lock to remove
// the dead entries that would make room.
#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <mutex>
#include <stdexcept>
#include <type_traits>
#include <utility>

#include <tenure/array.hpp>
#include <tenure/detail/blocking_mutex.hpp>
#include <tenure/detail/hash_index.hpp>
#include <tenure/detail/map_keys.hpp>
#include <tenure/detail/sequence.hpp>
#include <tenure/field.hpp>
#include <tenure/root.hpp>

namespace tenure::detail {

// The table's part of an entry, which is the member `link`.
template <class K, class Entry>
struct CacheLink {
  static_assert(!is_root<K>, "A Root cannot be inside the heap. Write Field<T> for the key of a cache.");

  template <class Key>
  CacheLink(const Key& new_key, MixedHash new_hash) : key(storable_key<K>(new_key)), hash(new_hash) {}

  K key;
  MixedHash hash;
  Field<Entry> next;
  TENURE_FIELDS(key, next)
};

template <class V>
void require_cache_value(const Root<V>& value) {
  if (!value) throw std::invalid_argument("tenure: a cache cannot hold a null value");
}

template <class K, class Entry, class Hash, class Equal>
class CacheTable {
 public:
  using Lock = std::unique_lock<BlockingMutex>;

  CacheTable(Hash hash, Equal equal) : hash_(std::move(hash)), equal_(std::move(equal)) {}

  // ---- Without the lock ----

  // Throws std::invalid_argument for a null key.
  template <class Key>
  [[nodiscard]] MixedHash hash_of(const Key& key) const {
    const auto& comparable = comparable_key<K>(key);
    if constexpr (std::is_pointer_v<std::remove_cvref_t<decltype(comparable)>>) {
      if (comparable == nullptr) throw std::invalid_argument("tenure: a cache cannot hold a null key");
    }
    return mix_hash(hash_(comparable));
  }

  [[nodiscard]] Lock lock() const { return Lock(mutex_); }

  // First replaces the buckets if there are too few or far too many.
  [[nodiscard]] Lock lock_for_insertion() {
    Lock guard = lock();
    if (buckets_suit_size()) return guard;
    const std::size_t count = std::max(min_buckets, std::bit_ceil(size_ + 1));
    guard.unlock();
    const Root<Buckets> buckets = make_array<Field<Entry>>(count);
    guard.lock();
    if (!buckets_suit_size()) rehash_into(buckets);  // unless another thread has
    return guard;
  }

  // ---- With the lock ----

  [[nodiscard]] std::size_t size() const { return size_; }

  template <class Key>
  [[nodiscard]] Root<Entry> find(const Key& key, MixedHash hash) const {
    if (!buckets_) return nullptr;
    for (Entry* entry = chain_of(hash).get(); entry != nullptr; entry = entry->link.next.get()) {
      if (entry->link.hash == hash && equal_(comparable_key<K>(entry->link.key), comparable_key<K>(key)))
        return entry;
    }
    return nullptr;
  }

  // The lock is from lock_for_insertion(), and the key is new.
  void insert(Entry& entry) noexcept {
    push(entry);
    ++size_;
  }

  // Does nothing if the entry has already left.
  void remove(Entry& entry) noexcept {
    if (!buckets_) return;
    for (Field<Entry>* place = &chain_of(entry.link.hash); *place; place = &(*place)->link.next) {
      if (*place != &entry) continue;
      *place = std::move(entry.link.next);
      --size_;
      return;
    }
  }

  // Calls `visit(entry)` on each entry as it leaves.
  template <class Visit>
  void remove_all(Visit visit) noexcept {
    unchain(std::move(buckets_), visit);
    size_ = 0;
  }

 private:
  using Buckets = Array<Field<Entry>>;

  static constexpr std::size_t min_buckets = 16;
  static constexpr std::size_t max_buckets_per_entry = 8;

  [[nodiscard]] bool buckets_suit_size() const {
    return buckets_ && size_ < buckets_->size() &&
           buckets_->size() <= std::max(min_buckets, size_ * max_buckets_per_entry);
  }

  [[nodiscard]] Field<Entry>& chain_of(MixedHash hash) const {
    return buckets_[(static_cast<std::size_t>(hash) * buckets_->size()) >> 32];
  }

  void push(Entry& entry) noexcept {
    Field<Entry>& chain = chain_of(entry.link.hash);
    entry.link.next = chain;
    chain = &entry;
  }

  void rehash_into(const Root<Buckets>& buckets) noexcept {
    const Root<Buckets> old = buckets_;
    buckets_ = buckets;
    unchain(old, [this](Entry& entry) { push(entry); });
  }

  // Leaves no link behind: one that is dead in Old would keep young entries alive until a full collection.
  template <class Visit>
  static void unchain(const Root<Buckets>& buckets, Visit visit) noexcept {
    if (!buckets) return;
    for (Field<Entry>& chain : *buckets) {
      while (const Root<Entry> entry = chain) {
        chain = std::move(entry->link.next);
        visit(*entry);
      }
    }
  }

  mutable BlockingMutex mutex_;
  Field<Buckets> buckets_;  // null until there is an entry
  std::size_t size_ = 0;
  [[no_unique_address]] Hash hash_;
  [[no_unique_address]] Equal equal_;
  TENURE_FIELDS(buckets_, hash_, equal_)
};

}  // namespace tenure::detail
