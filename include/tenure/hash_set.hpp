#pragma once

#include <concepts>
#include <initializer_list>

#include <tenure/detail/hash_entries.hpp>
#include <tenure/detail/hash_table.hpp>
#include <tenure/detail/map_keys.hpp>

namespace tenure {

// A std::unordered_set whose elements are traced. It is a HashMap without values: it takes the same keys, and
// references to its elements do not survive an insertion or an erasure.
template <class K, class Hash = typename detail::KeyDefaults<K>::Hash,
          class Equal = typename detail::KeyDefaults<K>::Equal>
class HashSet : public detail::HashTable<detail::SetEntries<K>, Hash, Equal> {
  static_assert(!detail::is_root<K>, "A Root cannot be inside the heap. Write HashSet<Field<T>>.");

 public:
  using detail::HashTable<detail::SetEntries<K>, Hash, Equal>::HashTable;

  HashSet() = default;
  explicit HashSet(const HashSet&) = default;
  template <std::same_as<HashSet> Copied>
  HashSet(const Copied&) = delete;  // It cannot leave the heap. Write a reference: `auto& x = node->items;`.
  HashSet(HashSet&&) noexcept = default;
  ~HashSet() = default;

  HashSet& operator=(const HashSet&) = default;
  HashSet& operator=(HashSet&&) noexcept = default;
  HashSet& operator=(std::initializer_list<typename detail::SetEntries<K>::Listed> keys) {
    this->replace_entries(keys);
    return *this;
  }

  friend void swap(HashSet& left, HashSet& right) noexcept { left.swap(right); }
};

}  // namespace tenure
