// How a hash table hashes, compares and stores each kind of key.
#pragma once

#include <concepts>
#include <cstddef>
#include <functional>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>

#include <tenure/detail/pointer.hpp>
#include <tenure/detail/sequence.hpp>
#include <tenure/field.hpp>
#include <tenure/object.hpp>
#include <tenure/string.hpp>

namespace tenure::detail {

template <class K>
concept StringField = std::same_as<K, Field<String>> || std::same_as<K, Field<const String>>;

struct IdentityHash {
  std::size_t operator()(const void* object) const { return identity_hash(object); }
};

struct ContentHash {
  std::size_t operator()(std::string_view text) const { return std::hash<std::string_view>()(text); }
  std::size_t operator()(const String* string) const { return string ? (*this)(string->view()) : 0; }
};

struct ContentEqual {
  bool operator()(const String* stored, std::string_view text) const {
    return stored != nullptr && *stored == text;
  }
  bool operator()(const String* stored, const String* string) const {
    return stored == string || (string != nullptr && (*this)(stored, string->view()));
  }
};

// A String in a braced list, given as a pointer or as text.
template <class S>
class ListedString {
 public:
  template <class Given>
    requires(Text<Given> || std::is_null_pointer_v<Given>)
  ListedString(const Given& given) {
    if constexpr (std::is_convertible_v<const Given&, Root<S>>) {
      string_ = Root<S>(given);
    } else {
      string_ = make_string(given).get();
    }
  }

  operator S*() const { return string_.get(); }

 private:
  Root<S> string_;
};

// What stands for a key in a braced list.
template <class K>
struct ListedKey : OutsideHeap<K> {};
template <StringField K>
struct ListedKey<K> {
  using type = ListedString<typename K::element_type>;
};

template <class K>
struct KeyDefaults {
  using Hash = std::hash<K>;
  using Equal = std::equal_to<K>;
};

template <>
struct KeyDefaults<std::string> {
  using Hash = std::hash<std::string_view>;
  using Equal = std::equal_to<std::string_view>;
};

template <class T>
struct KeyDefaults<Field<T>> {
  using Hash = std::conditional_t<StringField<Field<T>>, ContentHash, IdentityHash>;
  using Equal = std::conditional_t<StringField<Field<T>>, ContentEqual, std::equal_to<const T*>>;
};

// What the hash and equality of a map with keys of type K are given for `key`. Every pointer that stands
// for a Field<T> becomes a T*, since a look-up cannot make a Field of it.
template <class K, class Key>
decltype(auto) comparable_key(const Key& key) {
  if constexpr (is_field<K>) {
    using Object = typename K::element_type;
    if constexpr (ManagedPointer<Key>) {
      return const_cast<Object*>(static_cast<const Object*>(key.get()));
    } else if constexpr (std::is_convertible_v<Key, const Object*>) {
      return const_cast<Object*>(static_cast<const Object*>(key));
    } else {
      return key;
    }
  } else {
    return key;
  }
}

// What a new entry's key is constructed from. Text becomes a String only here, once it proves to be new.
template <class K, class Key>
decltype(auto) storable_key(Key&& key) {
  if constexpr (StringField<K> && !std::is_constructible_v<K, Key>) {
    return make_string(key);
  } else {
    return std::forward<Key>(key);
  }
}

}  // namespace tenure::detail
