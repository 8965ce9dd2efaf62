#pragma once

#include <cstddef>
#include <cstdint>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

#include <tenure/detail/cache_table.hpp>
#include <tenure/detail/map_keys.hpp>
#include <tenure/detail/sequence.hpp>
#include <tenure/field.hpp>
#include <tenure/make.hpp>
#include <tenure/root.hpp>

namespace tenure {

struct LruCounts {
  std::uint64_t hits = 0;
  std::uint64_t misses = 0;
  std::uint64_t puts = 0;
  std::uint64_t creates = 0;  // values that create() returned
  std::uint64_t evictions = 0;

  friend bool operator==(const LruCounts&, const LruCounts&) = default;
};

// Android's LruCache: a thread-safe cache that holds its keys and values strongly, and evicts the least
// recently used once their sizes add up to more than a limit. It is a managed object, made with make<>().
// A subclass may override the hooks; one with Fields lists tenure::base<LruCache>(this) beside them.
//
// V is a managed class. K, Hash and Equal are as for a HashMap, and keys are given in the same forms. Equal
// runs inside the cache's lock. A null key or value throws std::invalid_argument.
template <class K, class V, class Hash = typename detail::KeyDefaults<K>::Hash,
          class Equal = typename detail::KeyDefaults<K>::Equal>
class LruCache {
 public:
  using Key = typename detail::OutsideHeap<K>::type;  // K, or a Root if K is a Field
  using Size = std::int64_t;                          // in whatever unit size_of() uses

  static constexpr bool tenure_immovable = true;  // it holds a mutex

  // This and resize() throw std::invalid_argument unless `max_size` is positive.
  explicit LruCache(Size max_size, Hash hash = Hash(), Equal equal = Equal())
      : table_(std::move(hash), std::move(equal)), max_size_(checked_limit(max_size)) {}
  LruCache(const LruCache&) = delete;
  LruCache& operator=(const LruCache&) = delete;
  virtual ~LruCache() = default;

  // A hit becomes the most recent entry. A miss returns what create() does, and caches it unless it is null.
  template <class Given = Key>
  Root<V> get(const Given& key) {
    const detail::MixedHash hash = table_.hash_of(key);
    {
      const auto lock = table_.lock();
      if (const Root<Entry> entry = table_.find(key, hash)) {
        ++counts_.hits;
        make_newest(*entry);
        return entry->value;
      }
      ++counts_.misses;
    }
    return create_and_cache(Key(detail::storable_key<K>(key)), hash);
  }

  // This and remove() return the old value, or null.
  template <class Given = Key>
  Root<V> put(const Given& key, const Root<V>& value) {
    detail::require_cache_value(value);
    const Root<Entry> entry = make<Entry>(key, table_.hash_of(key), value);
    auto lock = table_.lock_for_insertion();
    const Size size = checked_size(*entry);
    const Root<Entry> present = table_.find(key, entry->link.hash);
    Root<V> old = present ? take(*present) : nullptr;
    add(*entry, size);
    ++counts_.puts;
    const bool fits = 0 <= size_ && size_ <= max_size_;
    lock.unlock();
    if (old) entry_removed(false, entry->link.key, old, value);
    if (!fits) trim_to_size(max_size());
    return old;
  }

  template <class Given = Key>
  Root<V> remove(const Given& key) {
    const detail::MixedHash hash = table_.hash_of(key);
    auto lock = table_.lock();
    const Root<Entry> entry = table_.find(key, hash);
    if (!entry) return nullptr;
    Root<V> old = take(*entry);
    lock.unlock();
    entry_removed(false, entry->link.key, old, nullptr);
    return old;
  }

  // Evicts until size() is at most `size`. The limit stays as it is.
  void trim_to_size(Size size) {
    for (;;) {
      auto lock = table_.lock();
      if (size_ < 0 || (size_ != 0 && !oldest_))
        throw std::logic_error("tenure::LruCache: the size of an entry changed while it was cached");
      if (size_ <= size || !oldest_) return;
      const Root<Entry> entry = oldest_;
      const Root<V> old = take(*entry);
      ++counts_.evictions;
      lock.unlock();
      entry_removed(true, entry->link.key, old, nullptr);
    }
  }

  // Entries of size zero too.
  void evict_all() { trim_to_size(-1); }

  void resize(Size max_size) {
    {
      const auto lock = table_.lock();
      max_size_ = checked_limit(max_size);
    }
    trim_to_size(max_size);
  }

  // The sum of size_of() over the entries.
  [[nodiscard]] Size size() const { return read(size_); }
  [[nodiscard]] Size max_size() const { return read(max_size_); }
  [[nodiscard]] LruCounts counts() const { return read(counts_); }

  // From the least to the most recently used.
  [[nodiscard]] std::vector<std::pair<Key, Root<V>>> snapshot() const {
    std::vector<std::pair<Key, Root<V>>> entries;
    const auto lock = table_.lock();
    entries.reserve(table_.size());
    for (Root<Entry> entry = oldest_; entry; entry = entry->newer)
      entries.emplace_back(entry->link.key, entry->value);
    return entries;
  }

  // "LruCache[maxSize=3,hits=2,misses=1,hitRate=66%]"
  [[nodiscard]] std::string to_string() const {
    const auto lock = table_.lock();
    const std::uint64_t accesses = counts_.hits + counts_.misses;
    return "LruCache[maxSize=" + std::to_string(max_size_) + ",hits=" + std::to_string(counts_.hits) +
           ",misses=" + std::to_string(counts_.misses) +
           ",hitRate=" + std::to_string(accesses != 0 ? 100 * counts_.hits / accesses : 0) + "%]";
  }

 protected:
  // Runs inside the lock, so it must not use the cache. An entry's size must not be negative, nor change
  // while it is cached: either leads to std::logic_error.
  [[nodiscard]] virtual Size size_of(const Key& /*key*/, const Root<V>& /*value*/) const { return 1; }

  // These two run outside the lock and may use the cache. If the key is filled while create() runs, that
  // value wins, and the created one goes to entry_removed().
  virtual Root<V> create(const Key& /*key*/) { return nullptr; }

  // `new_value` is null unless it has replaced `old_value`.
  virtual void entry_removed(bool /*evicted*/, const Key& /*key*/, const Root<V>& /*old_value*/,
                             const Root<V>& /*new_value*/) {}

 private:
  struct Entry {
    template <class Given>
    Entry(const Given& key, detail::MixedHash hash, const Root<V>& new_value)
        : link(key, hash), value(new_value) {}

    detail::CacheLink<K, Entry> link;
    Field<V> value;
    Field<Entry> older;
    Field<Entry> newer;
    TENURE_FIELDS(link, value, older, newer)
  };

  static Size checked_limit(Size max_size) {
    if (max_size <= 0) throw std::invalid_argument("tenure::LruCache: the maximum size must be positive");
    return max_size;
  }

  template <class T>
  [[nodiscard]] T read(const T& member) const {
    const auto lock = table_.lock();
    return member;
  }

  Root<V> create_and_cache(const Key& key, detail::MixedHash hash) {
    Root<V> created = create(key);
    if (!created) return nullptr;

    const Root<Entry> entry = make<Entry>(key, hash, created);
    auto lock = table_.lock_for_insertion();
    ++counts_.creates;
    if (const Root<Entry> present = table_.find(key, hash)) {
      make_newest(*present);
      Root<V> winner = present->value;
      lock.unlock();
      entry_removed(false, key, created, winner);
      return winner;
    }
    add(*entry, checked_size(*entry));
    lock.unlock();
    trim_to_size(max_size());
    return created;
  }

  // ---- With the lock. size_of() may throw, so it runs before anything changes ----

  [[nodiscard]] Size checked_size(const Entry& entry) const {
    const Size size = size_of(entry.link.key, entry.value);
    if (size < 0) throw std::logic_error("tenure::LruCache: the size of an entry is negative");
    return size;
  }

  void add(Entry& entry, Size size) noexcept {
    size_ += size;
    table_.insert(entry);
    append(entry);
  }

  // The value is moved out because the entry, dead in Old, would keep a young one alive.
  Root<V> take(Entry& entry) {
    size_ -= checked_size(entry);
    table_.remove(entry);
    unlink(entry);
    entry.older = nullptr;
    return std::move(entry.value);
  }

  void make_newest(Entry& entry) noexcept {
    if (newest_ == &entry) return;
    unlink(entry);
    append(entry);
  }

  void append(Entry& entry) noexcept {
    entry.older = newest_;
    (newest_ ? newest_->newer : oldest_) = &entry;
    newest_ = &entry;
  }

  void unlink(Entry& entry) noexcept {
    (entry.older ? entry.older->newer : oldest_) = entry.newer;
    (entry.newer ? entry.newer->older : newest_) = entry.older;
    entry.newer = nullptr;
  }

  // The table's lock guards them all.
  detail::CacheTable<K, Entry, Hash, Equal> table_;
  Field<Entry> oldest_;
  Field<Entry> newest_;
  Size size_ = 0;
  Size max_size_;
  LruCounts counts_;
  TENURE_FIELDS(table_, oldest_, newest_)
};

}  // namespace tenure
