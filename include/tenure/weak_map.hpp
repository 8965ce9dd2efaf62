#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <iterator>
#include <memory>
#include <optional>
#include <stdexcept>
#include <type_traits>
#include <utility>

#include <tenure/detail/hash_index.hpp>
#include <tenure/detail/weak_table.hpp>
#include <tenure/object.hpp>
#include <tenure/root.hpp>
#include <tenure/tracer.hpp>

namespace tenure {

namespace detail {

struct HashByIdentity {
  std::size_t operator()(const auto& key) const { return identity_hash(std::addressof(key)); }
};

struct EqualByIdentity {
  template <class K>
  bool operator()(const K& left, const K& right) const {
    return std::addressof(left) == std::addressof(right);
  }
};

template <class Hash>
using EqualToMatch =
    std::conditional_t<std::is_same_v<Hash, HashByIdentity>, EqualByIdentity, std::equal_to<>>;

}  // namespace detail

// A map from managed objects to managed objects that does not keep its keys alive. An entry and its value
// die in the same collection as the key, even if the value points at the key. It lives inside the heap, as
// an object of its own or as a member listed in TENURE_FIELDS, and is not thread-safe.
//
// Keys compare by identity. Given a Hash, as in WeakMap<String, V, std::hash<String>>, they compare by ==
// or by Equal. Both receive a `const K&`. They may allocate, but must not change the map.
//
// A key or a value may be null. The null key never dies.
template <class K, class V, class Hash = detail::HashByIdentity, class Equal = detail::EqualToMatch<Hash>>
class WeakMap {
 public:
  class Iterator;

  using value_type = std::pair<Root<K>, Root<V>>;
  using size_type = std::size_t;
  using iterator = Iterator;
  using const_iterator = Iterator;

  WeakMap() = default;
  explicit WeakMap(Hash hash, Equal equal = Equal()) : hash_(std::move(hash)), equal_(std::move(equal)) {}
  WeakMap(WeakMap&&) noexcept = default;
  WeakMap& operator=(WeakMap&&) noexcept = default;
  ~WeakMap() = default;

  // Exact, and so any collection may lower it.
  [[nodiscard]] std::size_t size() const { return table_.size(); }
  [[nodiscard]] bool empty() const { return table_.empty(); }

  // Null if there is no such key.
  [[nodiscard]] Root<V> get(const Root<K>& key) const {
    Root<K> stored;
    const std::optional<std::size_t> position = position_of(key, hash_of(key), stored);
    return position ? static_cast<V*>(table_.entries()->value_at(*position)) : nullptr;
  }

  [[nodiscard]] bool contains(const Root<K>& key) const {
    Root<K> stored;
    return position_of(key, hash_of(key), stored).has_value();
  }

  // If there is an equal key, only the value is replaced, and the entry still dies with the first key.
  void put(const Root<K>& key, const Root<V>& value) {
    const detail::MixedHash hash = hash_of(key);
    Root<K> stored;
    if (const std::optional<std::size_t> position = position_of(key, hash, stored)) {
      table_.entries()->assign(*position, detail::erase_type(value.get()));
      return;
    }
    stored.reset();
    table_.make_room(1);
    table_.add(hash, detail::erase_type(key.get()), detail::erase_type(value.get()));
  }

  void reserve(std::size_t count) {
    if (count > size()) table_.make_room(count - size());
  }

  // Returns the number of entries removed.
  std::size_t erase(const Root<K>& key) {
    Root<K> stored;
    const std::optional<std::size_t> position = position_of(key, hash_of(key), stored);
    if (!position) return 0;
    table_.erase(*position);
    return 1;
  }

  // Returns where to go on iterating.
  Iterator erase(const Iterator& entry) {
    entry.check_version();
    table_.erase(entry.position_);
    return Iterator(*table_.entries(), entry.position_ + 1);
  }

  void clear() noexcept { table_.clear(); }

  // In order of insertion: `for (const auto& [key, value] : map)`.
  [[nodiscard]] Iterator begin() const { return empty() ? end() : Iterator(*table_.entries(), 0); }
  [[nodiscard]] Iterator end() const { return {}; }

 private:
  [[nodiscard]] detail::MixedHash hash_of(const Root<K>& key) const {
    return detail::mix_hash(key ? hash_(std::as_const(*key)) : 0);
  }

  // `stored` gets the entry's own key, if that may be another object, and so keeps the entry alive.
  [[nodiscard]] TENURE_INLINE std::optional<std::size_t> position_of(const Root<K>& key,
                                                                     detail::MixedHash hash,
                                                                     Root<K>& stored) const {
    return table_.find(hash, [&](const detail::WeakEntries& entries, std::size_t position) {
      if constexpr (std::is_same_v<Equal, detail::EqualByIdentity>) {
        return entries.has_key(position, key.get());
      } else {
        return entries.take_key(position, stored) &&
               (stored == key || (stored && key && equal_(std::as_const(*stored), std::as_const(*key))));
      }
    });
  }

  detail::WeakTable table_;
  [[no_unique_address]] Hash hash_;
  [[no_unique_address]] Equal equal_;
  TENURE_FIELDS(table_, hash_, equal_)
};

// Owns the key and the value that it stands on, and skips entries that die ahead of it. Advancing throws
// std::logic_error if the program has added or erased an entry by other means than this iterator.
template <class K, class V, class Hash, class Equal>
class WeakMap<K, V, Hash, Equal>::Iterator {
 public:
  using iterator_category = std::input_iterator_tag;
  using value_type = WeakMap::value_type;
  using difference_type = std::ptrdiff_t;
  using pointer = const value_type*;
  using reference = const value_type&;

  Iterator() = default;

  reference operator*() const { return current_; }
  pointer operator->() const { return &current_; }

  Iterator& operator++() {
    check_version();
    return *this = Iterator(*entries_, position_ + 1);
  }

  Iterator operator++(int) {
    Iterator before = *this;
    ++*this;
    return before;
  }

  bool operator==(const Iterator& other) const {
    return entries_ == other.entries_ && position_ == other.position_;
  }

 private:
  friend WeakMap;

  // At the first live entry from `start` on, or else the end.
  Iterator(const detail::WeakEntries& entries, std::size_t start) {
    while (start < entries.used() && !entries.take_key(start, current_.first)) ++start;
    if (start >= entries.used()) return;
    entries_ = &entries;
    position_ = start;
    version_ = entries.version();
    current_.second = static_cast<V*>(entries.value_at(position_));
  }

  void check_version() const {
    if (entries_->version() != version_) throw std::logic_error("tenure::WeakMap: changed during iteration");
  }

  Root<const detail::WeakEntries> entries_;  // null at the end
  std::size_t position_ = 0;
  std::uint64_t version_ = 0;
  value_type current_;
};

}  // namespace tenure
