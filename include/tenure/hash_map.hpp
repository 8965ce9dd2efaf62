#pragma once

#include <concepts>
#include <initializer_list>
#include <stdexcept>
#include <utility>

#include <tenure/detail/hash_entries.hpp>
#include <tenure/detail/hash_table.hpp>
#include <tenure/detail/map_keys.hpp>

namespace tenure {

// A std::unordered_map whose keys and values are traced. It lives inside the heap and takes the same element
// types as a Vector. Iterate by reference, as in `for (auto& [key, value] : map)`: a copy would put Fields on
// the stack.
//
// A Field<T> key compares by identity, and is given as a Root, a Field or a raw pointer. A Field<String> or
// std::string key compares by content, and may also be given as any text. For a Field<T> key, a Hash and an
// Equal of your own receive a T*. They may allocate, but must not change the map.
//
// Unlike std::unordered_map's, references to entries do not survive an insertion or an erasure:
// `map[a] = map[b]` is wrong if `a` is new.
template <class K, class V, class Hash = typename detail::KeyDefaults<K>::Hash,
          class Equal = typename detail::KeyDefaults<K>::Equal>
class HashMap : public detail::HashTable<detail::MapEntries<K, V>, Hash, Equal> {
  static_assert(!detail::is_root<K> && !detail::is_root<V>,
                "A Root cannot be inside the heap. Write Field<T> for the key or value of a HashMap.");

  using Entry = std::pair<const K, V>;

 public:
  using mapped_type = V;

  using detail::HashTable<detail::MapEntries<K, V>, Hash, Equal>::HashTable;

  HashMap() = default;
  explicit HashMap(const HashMap&) = default;
  template <std::same_as<HashMap> Copied>
  HashMap(const Copied&) = delete;  // It cannot leave the heap. Write a reference: `auto& x = node->items;`.
  HashMap(HashMap&&) noexcept = default;
  ~HashMap() = default;

  HashMap& operator=(const HashMap&) = default;
  HashMap& operator=(HashMap&&) noexcept = default;
  HashMap& operator=(std::initializer_list<typename detail::MapEntries<K, V>::Listed> entries) {
    this->replace_entries(entries);
    return *this;
  }

  template <class Key = K>
  V& at(const Key& key) {
    return const_cast<V&>(std::as_const(*this).at(key));
  }

  template <class Key = K>
  [[nodiscard]] const V& at(const Key& key) const {
    const Entry* const entry = this->find(key);
    if (entry == this->end()) throw std::out_of_range("tenure::HashMap: no such key");
    return entry->second;
  }

  template <class Key = K>
  V& operator[](Key&& key) {
    return try_emplace(std::forward<Key>(key)).first->second;
  }

  // Constructs the value from `args` if the key is new. Returns the key's entry, and whether it is new.
  template <class Key = K, class... Args>
    requires(!detail::EntryIterator<Key, Entry>)
  std::pair<Entry*, bool> try_emplace(Key&& key, Args&&... args) {
    return this->add_if_new(std::forward<Key>(key), std::forward<Args>(args)...);
  }

  template <class Key = K, class Value = V>
  std::pair<Entry*, bool> insert_or_assign(Key&& key, Value&& value) {
    const std::pair<Entry*, bool> result = try_emplace(std::forward<Key>(key), std::forward<Value>(value));
    if (!result.second)
      result.first->second = std::forward<Value>(value);  // NOLINT(bugprone-use-after-move): unused
    return result;
  }

  // The same with a hint, which is ignored.
  template <detail::EntryIterator<Entry> Hint, class Key = K, class... Args>
  Entry* try_emplace(Hint /*hint*/, Key&& key, Args&&... args) {
    return try_emplace(std::forward<Key>(key), std::forward<Args>(args)...).first;
  }

  template <class Key = K, class Value = V>
  Entry* insert_or_assign(const Entry* /*hint*/, Key&& key, Value&& value) {
    return insert_or_assign(std::forward<Key>(key), std::forward<Value>(value)).first;
  }

  friend void swap(HashMap& left, HashMap& right) noexcept { left.swap(right); }
};

}  // namespace tenure
