// The managed object that holds a Vector's elements, or one block of a Deque's.
//
//   | capacity | first | last | zeroes ... | elements that exist | zeroes ... |
//                                          ^ first               ^ last
//
// Only the window from `first` to `last` is traced and destroyed. It takes in an element before the
// constructor starts and lets go after the destructor ends, since either may collect. A hook that sees a
// half-built element finds zeroes in the rest of it, as it would in an object fresh from make().
//
// A Vector's `first` is zero except while it grows. It then builds its new elements in their final place,
// while the arguments may still refer to the old ones, and afterwards extends the window down over those.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstring>
#include <memory>
#include <type_traits>
#include <utility>

#include <tenure/detail/allocation.hpp>
#include <tenure/detail/sequence.hpp>
#include <tenure/root.hpp>

namespace tenure::detail {

template <class T>
concept PlainData = std::is_trivially_copyable_v<T> && !HoldsFields<T>;

// Elements that are copied in bulk, with no constructor or destructor that could collect or throw.
template <class T>
concept Bitwise = PlainData<T> || is_field<T>;

// As memmove.
template <Bitwise T>
void copy_bits(T* to, const T* from, std::size_t count) {
  if constexpr (is_field<T>) {
    barrier::copy_range(to, from, count * sizeof(T));
  } else {
    std::memmove(static_cast<void*>(to), from, count * sizeof(T));
  }
}

// What to construct an element from when it changes stores. A move that may throw would damage the source.
template <class T>
decltype(auto) relocation_source(T& element) {
  return std::move_if_noexcept(element);
}

// A map's key is const for its users only. Here it is about to be destroyed.
template <class K, class V>
  requires(std::is_nothrow_move_constructible_v<std::pair<K, V>> ||
           !std::is_copy_constructible_v<std::pair<K, V>>)
std::pair<K&&, V&&> relocation_source(std::pair<const K, V>& entry) {
  return {std::move(const_cast<K&>(entry.first)), std::move(entry.second)};
}

// The store has an owner throughout each call, and the caller adds no more elements than there is room for.
template <class T>
class VectorStore {
 public:
  VectorStore() = delete;
  VectorStore(const VectorStore&) = delete;
  VectorStore& operator=(const VectorStore&) = delete;

  // An empty store whose first element will go at `start`.
  static Root<VectorStore> create(std::size_t capacity, std::size_t start = 0) {
    VectorStore* const storage = Layout::allocate(capacity);
    Root<VectorStore> store(storage);
    Construction construction(storage);
    storage->first_ = start;
    storage->last_ = start;
    construction.finish();
    return store;
  }

  [[nodiscard]] std::size_t capacity() const { return capacity_; }
  [[nodiscard]] bool empty() const { return first_ == last_; }
  [[nodiscard]] bool is_empty_at(std::size_t position) const { return empty() && first_ == position; }
  [[nodiscard]] T* data() { return Layout::elements(this); }
  [[nodiscard]] T* begin() { return data() + first_; }
  [[nodiscard]] T* end() { return data() + last_; }

  template <class... Args>
  T& emplace_back(Args&&... args) {
    return build(end(), last_, last_ + 1, std::forward<Args>(args)...);
  }

  template <class... Args>
  T& emplace_front(Args&&... args) {
    return build(begin() - 1, first_, first_ - 1, std::forward<Args>(args)...);
  }

  // Quicker ways to add many elements, for the types that have one.
  template <std::ranges::contiguous_range Range>
    requires(Bitwise<T> && std::is_same_v<std::ranges::range_value_t<Range>, T>)
  void append_in_bulk(Range& source) {
    const std::size_t count = std::ranges::size(source);
    copy_bits(end(), std::ranges::data(source), count);
    last_ += count;
  }

  template <class... Args>
    requires(PlainData<T> && std::is_trivially_constructible_v<T, const Args&...>)
  void repeat_in_bulk(std::size_t count, const Args&... args) {
    std::uninitialized_fill_n(end(), count, T(args...));
    last_ += count;
  }

  void repeat_in_bulk(std::size_t count)
    requires is_field<T>
  {
    last_ += count;  // they are null already
  }

  template <class Iterator>
  void append_moved(Iterator first, const Iterator& last) {
    for (; first != last; ++first) emplace_back(std::move(*first));
  }

  // Fills the gap below the window from the same positions of `old`.
  void take_front_from(VectorStore& old) {
    if constexpr (Bitwise<T>) {
      copy_bits(data(), old.data(), first_);
      first_ = 0;
    } else {
      while (first_ > 0) emplace_front(relocation_source(old.data()[first_ - 1]));
    }
  }

  // Removes the elements from position `last` on.
  void truncate(std::size_t last) noexcept {
    if constexpr (std::is_trivially_destructible_v<T>) {
      wipe(data() + last, last_ - last);
      last_ = last;
    } else {
      while (last_ > last) {
        std::destroy_at(end() - 1);
        --last_;
        wipe(end(), 1);
      }
    }
  }

  void pop_front() noexcept {
    std::destroy_at(begin());
    ++first_;
    wipe(begin() - 1, 1);
  }

  void clear() noexcept { truncate(first_); }

 private:
  using Layout = Sequence<VectorStore, T>;

  // Moves one edge of the window over `place` and constructs an element there.
  template <class... Args>
  static T& build(T* place, std::size_t& edge, std::size_t new_edge, Args&&... args) {
    const std::size_t old_edge = std::exchange(edge, new_edge);
    if constexpr (HoldsFields<T>) commit_to_memory(edge);
    if constexpr (is_field<T>) {
      barrier::prepare_field(place);
    }
    try {
      return *construct<T>(place, std::forward<Args>(args)...);
    } catch (...) {
      edge = old_edge;
      wipe(place, 1);
      throw;
    }
  }

  static void wipe(T* elements, std::size_t count) noexcept {
    if constexpr (HoldsFields<T>) barrier::clear_range(elements, count * sizeof(T));
  }

  std::size_t capacity_;  // written by the allocator
  std::size_t first_;
  std::size_t last_;
};

// A place in the heap for elements that are outside any container for a while, since Fields can be nowhere
// else. They are destroyed with it.
template <class T>
class Scratch {
 public:
  Scratch() = default;
  explicit Scratch(std::size_t capacity) : store_(VectorStore<T>::create(capacity)) {}
  Scratch(Scratch&&) noexcept = default;
  Scratch& operator=(Scratch other) noexcept {
    store_.swap(other.store_);
    return *this;
  }
  ~Scratch() {
    if (store_) store_->clear();
  }

  explicit operator bool() const { return static_cast<bool>(store_); }
  VectorStore<T>* operator->() const { return store_.get(); }

 private:
  Root<VectorStore<T>> store_;
};

}  // namespace tenure::detail
