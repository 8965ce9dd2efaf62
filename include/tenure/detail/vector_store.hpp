// The managed object that holds a Vector's elements.
//
//   | capacity | first | last | zeroes ... | elements that exist | zeroes ... |
//                                          ^ first               ^ last
//
// Only the window from `first` to `last` is traced and destroyed. It takes in an element before the
// constructor starts and lets go after the destructor ends, since either may collect. A hook that sees a
// half-built element finds zeroes in the rest of it, as it would in an object fresh from make().
//
// `first` is zero except while a Vector grows. It then builds its new elements in their final place, while
// the arguments may still refer to the old ones, and afterwards extends the window down over those.
#pragma once

#include <cstddef>
#include <cstring>
#include <memory>
#include <ranges>
#include <type_traits>
#include <utility>

#include <tenure/detail/allocation.hpp>
#include <tenure/detail/sequence.hpp>
#include <tenure/root.hpp>

namespace tenure::detail {

template <class T>
concept PlainData = std::is_trivially_copyable_v<T> && !HoldsFields<T>;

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

// The caller holds a Root on the store, and adds no more elements than there is room for.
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
  [[nodiscard]] T* data() { return Layout::elements(this); }
  [[nodiscard]] T* begin() { return data() + first_; }
  [[nodiscard]] T* end() { return data() + last_; }

  template <class... Args>
  T& emplace_back(Args&&... args) {
    return build(end(), last_, last_ + 1, std::forward<Args>(args)...);
  }

  template <std::ranges::sized_range Range>
  void append(Range&& source) {
    if constexpr (PlainData<T> && std::ranges::contiguous_range<Range> &&
                  std::is_same_v<std::ranges::range_value_t<Range>, T>) {
      const std::size_t count = std::ranges::size(source);
      std::memcpy(static_cast<void*>(end()), std::ranges::data(source), count * sizeof(T));
      last_ += count;
    } else {
      for (auto&& element : source) emplace_back(std::forward<decltype(element)>(element));
    }
  }

  void append_moved(T* first, T* last) {
    for (; first != last; ++first) emplace_back(std::move(*first));
  }

  // Fills the gap below the window from the same positions of `old`.
  void take_front_from(VectorStore& old) {
    if constexpr (PlainData<T>) {
      std::memcpy(static_cast<void*>(data()), old.data(), first_ * sizeof(T));
      first_ = 0;
    } else {
      while (first_ > 0) build(begin() - 1, first_, first_ - 1, relocation_source(old.data()[first_ - 1]));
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

}  // namespace tenure::detail
