// The members that HashMap and HashSet have in common. `Entries` is one of the kinds in hash_entries.hpp.
//
// The entries lie side by side in order of insertion, so that a large table in Old dirties few cards as it
// fills. Erasing one moves the last into its place.
#pragma once

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <initializer_list>
#include <iterator>
#include <optional>
#include <type_traits>
#include <utility>

#include <tenure/detail/container.hpp>
#include <tenure/detail/hash_entries.hpp>
#include <tenure/detail/hash_index.hpp>
#include <tenure/detail/map_keys.hpp>
#include <tenure/make.hpp>
#include <tenure/root.hpp>
#include <tenure/vector.hpp>

namespace tenure::detail {

// Iterators are pointers, so only the exact type tells one from a key such as 0 or nullptr.
template <class Given, class Entry>
concept EntryIterator =
    std::same_as<std::decay_t<Given>, Entry*> || std::same_as<std::decay_t<Given>, const Entry*>;

template <class Entries, class Hash, class Equal>
class HashTable : public Iterable<HashTable<Entries, Hash, Equal>, typename Entries::Shown,
                                  typename Entries::Shown*, const typename Entries::Entry*> {
  using K = typename Entries::Key;
  using Entry = typename Entries::Entry;
  using Iterator = typename Entries::Shown*;
  using Listed = typename Entries::Listed;

  // A std::hash that does not exist cannot even be destroyed. A stand-in keeps that to one error.
  static constexpr bool has_hash = std::is_destructible_v<Hash>;
  static_assert(has_hash,
                "The key has no std::hash. Specialise that, or name a hash as a template argument.");

 public:
  static constexpr bool tenure_is_growable = true;
  static constexpr bool tenure_allocates_before_setting_fields = true;  // see SafeAlternative

  using key_type = K;
  using hasher = Hash;
  using key_equal = Equal;
  using local_iterator = Iterator;
  using const_local_iterator = const Entry*;
  using node_type = HashNode<Entries>;

  struct insert_return_type {  // NOLINT(readability-identifier-naming): the standard's name
    Iterator position;
    bool inserted;
    node_type node;
  };

  HashTable() = default;
  explicit HashTable(Hash hash, Equal equal = Equal()) : hash_(std::move(hash)), equal_(std::move(equal)) {}

  explicit HashTable(std::size_t buckets, Hash hash = Hash(), Equal equal = Equal())
      : HashTable(std::move(hash), std::move(equal)) {
    rehash(buckets);
  }

  template <std::input_iterator Source>
  HashTable(Source first, Source last, std::size_t buckets = 0, Hash hash = Hash(), Equal equal = Equal())
      : HashTable(std::move(hash), std::move(equal)) {
    replace_entries(IteratorRange<Source>{first, last}, buckets);
  }

  HashTable(std::initializer_list<Listed> entries, std::size_t buckets = 0, Hash hash = Hash(),
            Equal equal = Equal())
      : HashTable(entries.begin(), entries.end(), buckets, std::move(hash), std::move(equal)) {}

  template <class Range>
    requires(!std::is_base_of_v<HashTable, std::remove_cvref_t<Range>> && std::ranges::input_range<Range>)
  explicit HashTable(Range&& entries) {  // NOLINT(bugprone-forwarding-reference-overload): constrained
    replace_entries(entries);
  }

  HashTable(const HashTable& other) : hash_(other.hash_), equal_(other.equal_) {
    const Root<HashIndex::Buckets> buckets = other.index_.copy_buckets();
    entries_.append(other.entries_);
    index_.adopt(buckets);
  }
  HashTable(HashTable&&) noexcept = default;
  ~HashTable() = default;

  HashTable& operator=(const HashTable& other) {
    if (this != &other) *this = std::move(*make<HashTable>(other));
    return *this;
  }

  // The entries go last, since `other` may be one of them.
  HashTable& operator=(HashTable&& other) noexcept {
    hash_ = std::move(other.hash_);
    equal_ = std::move(other.equal_);
    index_ = std::move(other.index_);
    entries_ = std::move(other.entries_);
    return *this;
  }

  // ---- Access ----

  [[nodiscard]] std::size_t size() const { return entries_.size(); }
  [[nodiscard]] std::size_t max_size() const { return HashIndex::max_entries_in(max_bucket_count()); }
  [[nodiscard]] Hash hash_function() const { return hash_; }
  [[nodiscard]] Equal key_eq() const { return equal_; }

  [[nodiscard]] Iterator begin() { return entries_.begin(); }
  [[nodiscard]] Iterator end() { return entries_.end(); }
  [[nodiscard]] const Entry* begin() const { return entries_.begin(); }
  [[nodiscard]] const Entry* end() const { return entries_.end(); }

  template <class Key = K>
  [[nodiscard]] Iterator find(const Key& key) {
    return const_cast<Iterator>(std::as_const(*this).find(key));
  }

  template <class Key = K>
  [[nodiscard]] const Entry* find(const Key& key) const {
    const std::optional<std::size_t> position = position_of(key, hash_of(key));
    return position ? &entries_[*position] : end();
  }

  template <class Key = K>
  [[nodiscard]] bool contains(const Key& key) const {
    return position_of(key, hash_of(key)).has_value();
  }

  template <class Key = K>
  [[nodiscard]] std::size_t count(const Key& key) const {
    return contains(key) ? 1 : 0;
  }

  template <class Key = K>
  [[nodiscard]] std::pair<Iterator, Iterator> equal_range(const Key& key) {
    auto* const entry = find(key);
    return {entry, entry == end() ? entry : entry + 1};
  }

  template <class Key = K>
  [[nodiscard]] std::pair<const Entry*, const Entry*> equal_range(const Key& key) const {
    return const_cast<HashTable*>(this)->equal_range(key);
  }

  // ---- Adding: if one entry cannot be added, the contents stay as they were. Hints are ignored ----

  template <class Given = Listed>
  std::pair<Iterator, bool> insert(Given&& entry) {
    return Entries::split(adder(), std::forward<Given>(entry));
  }

  template <class Given = Listed>
    requires(!EntryIterator<Given, Entry>)
  Iterator insert(const Entry* /*hint*/, Given&& entry) {
    return insert(std::forward<Given>(entry)).first;
  }

  template <std::input_iterator Source>
  void insert(Source first, Source last) {
    insert_range(IteratorRange<Source>{first, last});
  }

  void insert(std::initializer_list<Listed> entries) { insert_range(entries); }

  template <std::ranges::input_range Range = std::initializer_list<Listed>>
  void insert_range(Range&& entries) {
    for (auto&& entry : entries) Entries::split(adder(), std::forward<decltype(entry)>(entry));
  }

  template <class... Args>
  std::pair<Iterator, bool> emplace(Args&&... args) {
    return Entries::build(adder(), std::forward<Args>(args)...);
  }

  template <class... Args>
  Iterator emplace_hint(const Entry* /*hint*/, Args&&... args) {
    return emplace(std::forward<Args>(args)...).first;
  }

  // ---- Removing: destructors run, and Fields stop owning, at once ----

  // Returns the number of entries removed.
  template <class Key = K>
    requires(!EntryIterator<Key, Entry>)
  std::size_t erase(const Key& key) {
    const MixedHash hash = hash_of(key);
    const std::optional<std::size_t> position = position_of(key, hash);
    if (!position) return 0;
    remove(hash, *position);
    return 1;
  }

  // These two return where to go on iterating, which is the same place.
  Iterator erase(EntryIterator<Entry> auto entry) {
    const std::size_t position = position_of(entry);
    remove(hash_of(Entries::key_of(*entry)), position);
    return begin() + position;
  }

  Iterator erase(const Entry* first, const Entry* last) {
    while (last != first) erase(--last);
    return const_cast<Iterator>(first);
  }

  void clear() noexcept {
    index_.clear();
    entries_.clear();
  }

  // ---- Between tables. Unlike the standard's, these move the entries themselves ----

  node_type extract(EntryIterator<Entry> auto entry) {
    const std::size_t position = position_of(entry);
    const MixedHash hash = hash_of(Entries::key_of(*entry));
    node_type node(entries_[position]);
    remove(hash, position);
    return node;
  }

  template <class Key = K>
    requires(!EntryIterator<Key, Entry>)
  node_type extract(const Key& key) {
    auto* const entry = find(key);
    return entry != end() ? extract(entry) : node_type();
  }

  insert_return_type insert(node_type&& node) {
    const bool had_entry = !node.empty();
    auto* const position = insert(end(), std::move(node));
    return {position, had_entry && node.empty(), std::move(node)};  // NOLINT(bugprone-use-after-move): if new
  }

  Iterator insert(const Entry* /*hint*/, node_type&& node) {
    if (node.empty()) return end();
    const auto [position, is_new] = Entries::take(adder(), node.value());
    if (is_new) node = node_type();
    return position;
  }

  template <class Source>
  void merge(Source&& source) {
    for (auto entry = source.begin(); entry != source.end();) {
      if (contains(Entries::key_of(*entry))) {
        ++entry;
      } else {
        if (size() == entries_.capacity())
          entries_.reserve(2 * size() + 1);  // before the entry leaves its table
        index_.reserve(size() + 1);
        insert(source.extract(entry));
      }
    }
  }

  void swap(HashTable& other) noexcept {
    entries_.swap(other.entries_);
    index_.swap(other.index_);
    std::ranges::swap(hash_, other.hash_);
    std::ranges::swap(equal_, other.equal_);
  }

  friend bool operator==(const HashTable& left, const HashTable& right) {
    return left.size() == right.size() && std::all_of(left.begin(), left.end(), [&](const Entry& entry) {
             const Entry* const match = right.find(Entries::key_of(entry));
             return match != right.end() && Entries::have_equal_values(*match, entry);
           });
  }

  // ---- Buckets, each of which holds one entry at most ----

  void reserve(std::size_t count) {
    index_.reserve(count);
    entries_.reserve(count);
  }
  void rehash(std::size_t buckets) { index_.reserve(buckets - buckets / 4); }

  [[nodiscard]] std::size_t bucket_count() const { return index_.bucket_count(); }
  [[nodiscard]] std::size_t max_bucket_count() const { return HashIndex::max_buckets; }

  [[nodiscard]] float load_factor() const {
    return this->empty() ? 0 : static_cast<float>(size()) / static_cast<float>(bucket_count());
  }
  [[nodiscard]] float max_load_factor() const {
    return static_cast<float>(max_size()) / static_cast<float>(max_bucket_count());
  }
  void max_load_factor(float /*hint*/) {}

  template <class Key = K>
  [[nodiscard]] std::size_t bucket(const Key& key) const {
    const MixedHash hash = hash_of(key);
    return index_.bucket_of(hash, position_of(key, hash));
  }

  [[nodiscard]] std::size_t bucket_size(std::size_t bucket) const {
    return index_.position_in(bucket) ? 1 : 0;
  }

  using HashTable::Iterable::cbegin, HashTable::Iterable::cend;
  [[nodiscard]] Iterator begin(std::size_t bucket) {
    return begin() + index_.position_in(bucket).value_or(0);
  }
  [[nodiscard]] Iterator end(std::size_t bucket) { return begin(bucket) + bucket_size(bucket); }
  [[nodiscard]] const Entry* begin(std::size_t bucket) const {
    return const_cast<HashTable*>(this)->begin(bucket);
  }
  [[nodiscard]] const Entry* end(std::size_t bucket) const { return begin(bucket) + bucket_size(bucket); }
  [[nodiscard]] const Entry* cbegin(std::size_t bucket) const { return begin(bucket); }
  [[nodiscard]] const Entry* cend(std::size_t bucket) const { return end(bucket); }

 protected:
  // Constructs an entry from `key` and `args` if the key is new, and otherwise leaves them alone.
  template <class Key, class... Args>
  std::pair<Iterator, bool> add_if_new(Key&& key, Args&&... args) {
    const MixedHash hash = hash_of(key);
    if (const std::optional<std::size_t> position = position_of(key, hash))
      return {&entries_[*position], false};
    index_.reserve(size() + 1);
    Entry& entry = Entries::add(entries_, std::forward<Key>(key), std::forward<Args>(args)...);
    index_.insert(hash, size() - 1);
    return {&entry, true};
  }

  // Built elsewhere, since a constructor must set its Fields last.
  void replace_entries(auto&& entries, std::size_t buckets = 0) {
    const Root<HashTable> filled = make<HashTable>(buckets, hash_, equal_);
    filled->insert_range(entries);
    index_ = std::move(filled->index_);
    entries_ = std::move(filled->entries_);
  }

 private:
  auto adder() {
    return [this](auto&&... parts) { return this->add_if_new(std::forward<decltype(parts)>(parts)...); };
  }

  template <class Key>
  [[nodiscard]] MixedHash hash_of(const Key& key) const {
    return mix_hash(hash_(comparable_key<K>(key)));
  }

  template <class Key>
  [[nodiscard]] std::optional<std::size_t> position_of(const Key& key, MixedHash hash) const {
    return index_.find(hash, [&](std::size_t position) {
      return equal_(comparable_key<K>(Entries::key_of(entries_[position])), comparable_key<K>(key));
    });
  }

  [[nodiscard]] std::size_t position_of(const Entry* entry) const {
    return static_cast<std::size_t>(entry - begin());
  }

  // User code, which may throw, runs before the index changes.
  void remove(MixedHash hash, std::size_t position) {
    const std::size_t last = size() - 1;
    if (position == last) {
      index_.erase(hash, position);
    } else {
      const MixedHash last_hash = hash_of(Entries::key_of(entries_[last]));
      Entries::move_assign(entries_[position], entries_[last]);
      index_.erase(hash, position);
      index_.renumber(last_hash, last, position);
    }
    entries_.pop_back();
  }

  Vector<Entry> entries_;
  HashIndex index_;
  [[no_unique_address]] std::conditional_t<has_hash, Hash, IdentityHash> hash_;
  [[no_unique_address]] Equal equal_;
  TENURE_FIELDS(entries_, index_, hash_, equal_)
};

}  // namespace tenure::detail
