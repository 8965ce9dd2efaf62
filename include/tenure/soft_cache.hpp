#pragma once

#include <cstddef>
#include <functional>
#include <utility>

#include <tenure/detail/cache_table.hpp>
#include <tenure/detail/map_keys.hpp>
#include <tenure/field.hpp>
#include <tenure/make.hpp>
#include <tenure/reference.hpp>
#include <tenure/root.hpp>

namespace tenure {

// A thread-safe cache that the collector trims. It holds each value by a SoftReference, and an entry whose
// value has been cleared removes itself on the cleanup thread. It is a managed object of its own, made with
// make<>(): as a member, write Field<SoftCache<K, V>>.
//
// V is a managed class. K, Hash and Equal are as for a HashMap, and keys are given in the same forms. Keys
// are held strongly, so a value that its key reaches is never cleared. Equal runs inside the cache's lock.
// A null key or value throws std::invalid_argument.
template <class K, class V, class Hash = typename detail::KeyDefaults<K>::Hash,
          class Equal = typename detail::KeyDefaults<K>::Equal>
class SoftCache {
 public:
  static constexpr bool tenure_immovable = true;       // it holds a mutex
  static constexpr bool tenure_never_a_member = true;  // its entries point at it

  explicit SoftCache(Hash hash = Hash(), Equal equal = Equal()) : table_(std::move(hash), std::move(equal)) {}

  // Null if the key is absent or its value was cleared. A hit counts as a use.
  template <class Key = K>
  Root<V> get(const Key& key) {
    const detail::MixedHash hash = table_.hash_of(key);
    const auto lock = table_.lock();
    const Root<Entry> entry = table_.find(key, hash);
    return entry ? entry->get() : nullptr;
  }

  // On a miss, stores what `create()` returns, unless that is null. It runs outside the lock, so threads may
  // create values for one key at the same time. The first to finish wins, and all get its value.
  template <class Key = K, class Create>
  Root<V> get_or_create(const Key& key, Create&& create) {
    if (Root<V> cached = get(key)) return cached;
    Root<V> created = std::invoke(std::forward<Create>(create));
    if (!created) return nullptr;

    const Root<Entry> entry = make<Entry>(this, key, table_.hash_of(key), created);
    const auto lock = table_.lock_for_insertion();
    if (const Root<Entry> present = table_.find(key, entry->link.hash)) {
      if (Root<V> winner = present->get()) return winner;
      retire(*present);
    }
    table_.insert(*entry);
    return created;
  }

  // This and remove() return the old value, or null.
  template <class Key = K>
  Root<V> put(const Key& key, const Root<V>& value) {
    detail::require_cache_value(value);
    const Root<Entry> entry = make<Entry>(this, key, table_.hash_of(key), value);
    const auto lock = table_.lock_for_insertion();
    Root<V> old = take(key, entry->link.hash);
    table_.insert(*entry);
    return old;
  }

  template <class Key = K>
  Root<V> remove(const Key& key) {
    const detail::MixedHash hash = table_.hash_of(key);
    const auto lock = table_.lock();
    return take(key, hash);
  }

  void clear() {
    const auto lock = table_.lock();
    table_.remove_all([](Entry& entry) { entry.clear(); });
  }

  // Counts cleared entries until they have removed themselves, which await_cleanup() waits for.
  [[nodiscard]] std::size_t size() const {
    const auto lock = table_.lock();
    return table_.size();
  }

 private:
  // The cache is the only owner of its entries, and the collector calls back no dead reference, so pointing
  // back at the cache does not keep it alive.
  class Entry final : public SoftReference<V> {
   public:
    template <class Key>
    Entry(SoftCache* cache, const Key& key, detail::MixedHash hash, const Root<V>& value)
        : SoftReference<V>(value), link(key, hash), cache_(cache) {
      this->request_on_cleared();
    }

    // As get(), but it does not count as a use.
    [[nodiscard]] Root<V> peek() const { return static_cast<V*>(this->referent()); }

    detail::CacheLink<K, Entry> link;

   private:
    // By identity, since the key may have a new entry by now.
    void on_cleared() override {
      const auto lock = cache_->table_.lock();
      cache_->table_.remove(*this);
    }

    Field<SoftCache> cache_;
    TENURE_FIELDS(link, cache_)
  };

  // These two need the lock.
  template <class Key>
  Root<V> take(const Key& key, detail::MixedHash hash) {
    const Root<Entry> entry = table_.find(key, hash);
    if (!entry) return nullptr;
    Root<V> value = entry->peek();
    retire(*entry);
    return value;
  }

  // Cleared because, dead in Old, it would keep a young value alive.
  void retire(Entry& entry) {
    table_.remove(entry);
    entry.clear();
  }

  detail::CacheTable<K, Entry, Hash, Equal> table_;
  TENURE_FIELDS(table_)
};

}  // namespace tenure
