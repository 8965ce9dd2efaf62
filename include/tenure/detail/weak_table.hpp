// What a WeakMap is once its types are erased: a HashIndex over entries in order of insertion.
//
//   | capacity | used | vacant | version | entry | (vacant) | entry | entry | not traced ... |
//                                                                           ^ used
//
// An entry is an ephemeron. A collection that clears one counts it in `vacant`, so the size is exact without
// a queue. No entry moves until all are used, so a collection may clear some in the middle of a search or an
// iteration. The index keeps a cleared entry's bucket until then, and searches pass over it.
//
// Keys and values go in and out as borrowed pointers, and either may be null.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>

#include <tenure/detail/hash_index.hpp>
#include <tenure/detail/type_info.hpp>
#include <tenure/field.hpp>
#include <tenure/root.hpp>
#include <tenure/weak.hpp>

namespace tenure::detail {

// A managed object. It has no Field but those of its entries, so a young collection scans only dirty cards.
class WeakEntries {
 public:
  WeakEntries() = delete;
  WeakEntries(const WeakEntries&) = delete;
  WeakEntries& operator=(const WeakEntries&) = delete;

  // Changes when the program, but not when a collection, adds or removes an entry.
  [[nodiscard]] std::uint64_t version() const { return version_; }

  // False if the entry is vacant. Otherwise it stays alive for as long as `key` owns.
  template <class K>
  [[nodiscard]] bool take_key(std::size_t position, Root<K>& key) const {
    void* const found = at(position).pair.borrow_key();
    key = static_cast<K*>(found != this ? found : nullptr);
    return found != nullptr;
  }

  // The caller owns `key`, so an entry that has it is alive.
  [[nodiscard]] TENURE_INLINE bool has_key(std::size_t position, const void* key) const {
    return at(position).pair.key_.get() == (key != nullptr ? key : this);
  }

  [[nodiscard]] std::size_t used() const { return used_; }

  // The caller owns the entry's key.
  [[nodiscard]] TENURE_INLINE void* value_at(std::size_t position) const {
    return barrier::read_weak(at(position).pair.value_slot());
  }
  TENURE_INLINE void assign(std::size_t position, void* value) const { at(position).pair.value_ = value; }

 private:
  friend class WeakTable;

  struct Entry {
    Ephemeron<void, void> pair;  // this object stands in for a null key, since it lives as long as the entry
    MixedHash hash;              // so that rebuilding calls no user code
  };

  static Root<WeakEntries> create(std::size_t capacity);
  static void trace_entries(void* object, std::size_t first, std::size_t last, Tracer& tracer);

  [[nodiscard]] Entry& at(std::size_t position) const {
    return static_cast<Entry*>(erase_type(this + 1))[position];
  }

  void forget_all() noexcept;

  std::size_t capacity_;  // written by the allocator
  std::size_t used_;
  std::size_t vacant_;  // of the used entries: erased, or cleared by a collection
  std::uint64_t version_;
};

class WeakTable {
 public:
  [[nodiscard]] std::size_t size() const {
    return load_relaxed(tenure_heap.has_dead_to_clear) ? count_live(uncleared()) : uncleared();
  }
  [[nodiscard]] bool empty() const {
    return (load_relaxed(tenure_heap.has_dead_to_clear) ? count_live(1) : uncleared()) == 0;
  }

  // Null until there is an entry.
  [[nodiscard]] const WeakEntries* entries() const { return entries_.get(); }

  // The position of an entry that has this hash, and for which matches(entries, position).
  template <class Matches>
  [[nodiscard]] TENURE_INLINE std::optional<std::size_t> find(MixedHash hash, Matches matches) const {
    return index_.find(hash, [&](std::size_t position) { return matches(*entries_, position); });
  }

  // For `count` more entries. It may collect, and if it throws, the contents stay as they were.
  void make_room(std::size_t count) {
    if (!entries_ || count > entries_->capacity_ - entries_->used_) rebuild(count);
  }

  // There must be room.
  void add(MixedHash hash, void* key, void* value) noexcept;
  void erase(std::size_t position) noexcept;
  void clear() noexcept;

 private:
  // With the entries that a concurrent collection has found dead, but not come to yet.
  [[nodiscard]] std::size_t uncleared() const { return entries_ ? entries_->used_ - entries_->vacant_ : 0; }
  [[nodiscard]] std::size_t count_live(std::size_t most) const;

  void rebuild(std::size_t room);
  void reallocate(std::size_t capacity);
  void refill_from(WeakEntries& source) noexcept;

  Field<WeakEntries> entries_;
  HashIndex index_;
  TENURE_FIELDS(entries_, index_)
};

}  // namespace tenure::detail
