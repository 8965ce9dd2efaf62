// What differs between the entries of a HashSet and of a HashMap. Each kind has:
//
//   Entry, Shown, Listed   an entry as it is stored, as iterators give it, and as a braced list has it
//   key_of(entry)
//   add(entries, key, args...)
//   split(use, entry)      calls use(key, args...) with the parts of something that stands for an entry
//   build(use, args...)    the same with the arguments of emplace
//   take(use, entry)       the same with the parts of a stored entry, to be moved from
#pragma once

#include <tuple>
#include <type_traits>
#include <utility>

#include <tenure/detail/allocation.hpp>
#include <tenure/detail/map_keys.hpp>
#include <tenure/detail/vector_store.hpp>

namespace tenure::detail {

// Converts to an aggregate T, in place. std::pair can only call constructors.
template <class T, class... Args>
struct AggregateFrom {
  std::tuple<Args&&...> args;

  operator T() && {
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wmissing-field-initializers"
    return std::apply([](Args&&... members) { return T{member_initializer(std::forward<Args>(members))...}; },
                      std::move(args));
#pragma GCC diagnostic pop
  }
};

// The tuple from which std::pair constructs a member of type T, by the rules of detail::construct.
template <class T, class... Args>
auto piecewise_arguments(Args&&... args) {
  if constexpr (std::is_aggregate_v<T> && !std::is_constructible_v<T, Args...>) {
    return std::tuple(AggregateFrom<T, Args...>{{std::forward<Args>(args)...}});
  } else {
    return std::forward_as_tuple(std::forward<Args>(args)...);
  }
}

template <class K>
struct SetEntries {
  using Key = K;
  using Entry = K;
  using Shown = const K;
  using Listed = typename ListedKey<K>::type;

  // NOLINTNEXTLINE(bugprone-return-const-ref-from-parameter): the entry is in a table
  static const K& key_of(const K& entry) { return entry; }
  static bool have_equal_values(const K& /*left*/, const K& /*right*/) { return true; }
  static void move_assign(K& to, K& from) { to = std::move(from); }

  template <class Given>
  static K& add(auto& entries, Given&& key) {
    return entries.emplace_back(storable_key<K>(std::forward<Given>(key)));
  }

  template <class Given>
  static auto split(auto use, Given&& key) {
    return use(std::forward<Given>(key));
  }

  static auto take(auto use, K& entry) { return use(std::move(entry)); }

  template <class... Args>
  static auto build(auto use, Args&&... args) {
    if constexpr (sizeof...(Args) == 1 &&
                  (is_field<K> || (std::is_same_v<std::remove_cvref_t<Args>, K> && ...))) {
      return use(std::forward<Args>(args)...);
    } else if constexpr (HoldsFields<K> || !std::is_constructible_v<K, Args...>) {
      const Scratch<K> scratch(1);
      return use(std::move(scratch->emplace_back(std::forward<Args>(args)...)));
    } else {
      return use(K(std::forward<Args>(args)...));
    }
  }
};

template <class K, class V>
struct MapEntries {
  using Key = K;
  using Entry = std::pair<const K, V>;
  using Shown = Entry;
  using Listed = std::pair<typename ListedKey<K>::type, typename OutsideHeap<V>::type>;

  static const K& key_of(const Entry& entry) { return entry.first; }
  static bool have_equal_values(const Entry& left, const Entry& right) { return left.second == right.second; }

  // The key is const for the map's users only.
  static void move_assign(Entry& to, Entry& from) {
    to.second = std::move(from.second);
    const_cast<K&>(to.first) = std::move(const_cast<K&>(from.first));
  }

  template <class Given, class... Args>
  static Entry& add(auto& entries, Given&& key, Args&&... args) {
    return entries.emplace_back(std::piecewise_construct,
                                piecewise_arguments<K>(storable_key<K>(std::forward<Given>(key))),
                                piecewise_arguments<V>(std::forward<Args>(args)...));
  }

  template <class Pair>
  static auto split(auto use, Pair&& pair) {
    auto& [key, value] = pair;
    if constexpr (std::is_lvalue_reference_v<Pair>) {
      return use(key, value);
    } else {
      return use(std::forward<decltype(key)>(key), std::forward<decltype(value)>(value));
    }
  }

  static auto take(auto use, Entry& entry) {
    return use(std::move(const_cast<K&>(entry.first)), std::move(entry.second));
  }

  static auto build(auto use) { return SetEntries<K>::build(use); }

  template <class Pair>
  static auto build(auto use, Pair&& pair) {
    return split(use, std::forward<Pair>(pair));
  }

  template <class Given, class Value>
  static auto build(auto use, Given&& key, Value&& value) {
    return build(use, std::piecewise_construct, std::forward_as_tuple(std::forward<Given>(key)),
                 std::forward_as_tuple(std::forward<Value>(value)));
  }

  template <class... KeyArgs, class... ValueArgs>
  static auto build(auto use, std::piecewise_construct_t /*tag*/, std::tuple<KeyArgs...> key_args,
                    std::tuple<ValueArgs...> value_args) {
    const auto use_key = [&]<class Given>(Given&& key) {
      return std::apply(
          use, std::tuple_cat(std::forward_as_tuple(std::forward<Given>(key)), std::move(value_args)));
    };
    return std::apply(
        [&](KeyArgs&&... args) { return SetEntries<K>::build(use_key, std::forward<KeyArgs>(args)...); },
        std::move(key_args));
  }
};

// An entry that has been taken out of its table: the standard's node handle. It holds a Root, and so lives
// outside the heap.
template <class Entries>
class HashNode {
  using Entry = typename Entries::Entry;

 public:
  HashNode() = default;

  [[nodiscard]] bool empty() const { return !entry_; }
  explicit operator bool() const { return !empty(); }

  [[nodiscard]] Entry& value() const { return *entry_->begin(); }
  [[nodiscard]] auto& key() const { return const_cast<typename Entries::Key&>(Entries::key_of(value())); }
  [[nodiscard]] auto& mapped() const { return value().second; }

  void swap(HashNode& other) noexcept { std::swap(entry_, other.entry_); }

 private:
  template <class, class, class>
  friend class HashTable;

  explicit HashNode(Entry& entry) : entry_(1) { entry_->emplace_back(relocation_source(entry)); }

  Scratch<Entry> entry_;
};

}  // namespace tenure::detail
