// The members that Vector and Deque have in common. Their `Storage` holds the elements, and has:
//
//   size, begin, end, []
//   emplace_back(args...)
//   extend(count, fill)   calls fill(room), which adds `count` elements by room.emplace_back; all or none
//   stay truncate(size)        removes the elements from there on moves, swap and shrink_to_fit
//
// One that has emplace_front and pop_front too is edited from the nearer end.
#pragma once

#include <algorithm>
#include <cstddef>
#include <iterator>
#include <limits>
#include <type_traits>
#include <utility>

#include <tenure/detail/container.hpp>
#include <tenure/detail/sequence.hpp>
#include <tenure/detail/shifting.hpp>
#include <tenure/make.hpp>
#include <tenure/root.hpp>

namespace tenure::detail {

template <class T, class Storage>
class GrowableSequence : public Indexable<GrowableSequence<T, Storage>, T, typename Storage::Iterator,
                                          typename Storage::ConstIterator> {
  using Iterator = typename Storage::Iterator;
  using ConstIterator = typename Storage::ConstIterator;

 public:
  static constexpr bool tenure_is_growable = true;
  static constexpr bool tenure_allocates_before_setting_fields = true;  // see SafeAlternative

  GrowableSequence() = default;
  explicit GrowableSequence(std::size_t count) { resize(count); }
  GrowableSequence(ElementList<T> elements) { append(elements); }

  template <class Value = T>
  GrowableSequence(std::size_t count, const Value& value) {
    resize(count, value);
  }

  template <std::input_iterator Source>
  GrowableSequence(Source first, Source last) {
    append(IteratorRange<Source>{first, last});
  }

  template <class Range>
    requires(!std::is_base_of_v<GrowableSequence, std::remove_cvref_t<Range>> &&
             std::ranges::input_range<Range>)
  explicit GrowableSequence(
      Range&& elements) {  // NOLINT(bugprone-forwarding-reference-overload): constrained
    append(elements);
  }

  GrowableSequence(const GrowableSequence& other) { append(other); }
  GrowableSequence(GrowableSequence&&) noexcept = default;
  ~GrowableSequence() = default;

  GrowableSequence& operator=(const GrowableSequence& other) {
    if (this != &other) assign(other);
    return *this;
  }
  GrowableSequence& operator=(GrowableSequence&&) noexcept = default;

  // ---- Access ----

  [[nodiscard]] std::size_t size() const { return storage().size(); }
  [[nodiscard]] std::size_t max_size() const {
    return std::numeric_limits<std::ptrdiff_t>::max() / sizeof(T);
  }

  [[nodiscard]] Iterator begin() { return storage().begin(); }
  [[nodiscard]] Iterator end() { return storage().end(); }
  [[nodiscard]] ConstIterator begin() const { return storage().begin(); }
  [[nodiscard]] ConstIterator end() const { return storage().end(); }

  T& operator[](std::size_t index) { return storage()[index]; }
  const T& operator[](std::size_t index) const { return storage()[index]; }

  // ---- Adding ----

  // An aggregate takes one argument per member.
  template <class... Args>
  T& emplace_back(Args&&... args) {
    return storage().emplace_back(std::forward<Args>(args)...);
  }

  template <class Value = T>
  void push_back(Value&& value) {
    emplace_back(std::forward<Value>(value));
  }

  template <std::ranges::input_range Range = ElementList<T>>
  void append(Range&& elements) {
    if constexpr (std::ranges::sized_range<Range>) {
      storage().extend(std::ranges::size(elements), [&](auto& room) { append_in(room, elements); });
    } else {
      // Gathered elsewhere first: the range may be a view of this container, which growing would invalidate.
      const Root<GrowableSequence> gathered = make<GrowableSequence>();
      for (auto&& element : elements) gathered->emplace_back(std::forward<decltype(element)>(element));
      storage().extend(gathered->size(), [&](auto& room) {
        for (T& element : *gathered) room.emplace_back(std::move(element));
      });
      gathered->clear();
    }
  }

  template <std::ranges::input_range Range = ElementList<T>>
  void append_range(Range&& elements) {
    append(elements);
  }

  // These return the position of the first element inserted.
  template <class... Args>
  Iterator emplace(ConstIterator position, Args&&... args) {
    return insert_by(position, [&] { emplace_back(std::forward<Args>(args)...); });
  }

  template <class Value = T>
  Iterator insert(ConstIterator position, Value&& value) {
    return emplace(position, std::forward<Value>(value));
  }

  template <class Value = T>
  Iterator insert(ConstIterator position, std::size_t count, const Value& value) {
    return insert_by(position, [&] { repeat(count, value); });
  }

  template <std::input_iterator Source>
  Iterator insert(ConstIterator position, Source first, Source last) {
    return insert_range(position, IteratorRange<Source>{first, last});
  }

  Iterator insert(ConstIterator position, ElementList<T> elements) {
    return insert_range(position, elements);
  }

  template <std::ranges::input_range Range = ElementList<T>>
  Iterator insert_range(ConstIterator position, Range&& elements) {
    return insert_by(position, [&] { append(elements); });
  }

  // ---- Replacing: the old elements go last, since an argument may be one of them or be owned by one ----

  template <std::ranges::input_range Range = ElementList<T>>
  void assign(Range&& elements) {
    *this = std::move(*make<GrowableSequence>(elements));
  }

  template <class Value = T>
  void assign(std::size_t count, const Value& value) {
    *this = std::move(*make<GrowableSequence>(count, value));
  }

  template <std::input_iterator Source>
  void assign(Source first, Source last) {
    assign(IteratorRange<Source>{first, last});
  }

  template <std::ranges::input_range Range = ElementList<T>>
  void assign_range(Range&& elements) {
    assign(elements);
  }

  void swap(GrowableSequence& other) noexcept { storage().swap(other.storage()); }

  // ---- Removing: destructors run, and Fields stop owning, at once ----

  void pop_back() noexcept { storage().truncate(size() - 1); }
  void clear() noexcept { storage().truncate(0); }

  Iterator erase(ConstIterator position) { return erase(position, position + 1); }

  Iterator erase(ConstIterator first, ConstIterator last) {
    const std::ptrdiff_t index = first - this->cbegin();
    const std::ptrdiff_t count = last - first;
    const std::ptrdiff_t behind = this->cend() - last;
    if (count == 0) return begin() + index;
    if constexpr (has_two_ends()) {
      if (index < behind) {
        shift(begin(), begin() + index, count);
        for (std::ptrdiff_t removed = 0; removed < count; ++removed) storage().pop_front();
        return begin() + index;
      }
    }
    shift(end() - behind, end(), -count);
    storage().truncate(static_cast<std::size_t>(index + behind));
    return begin() + index;
  }

  // ---- Size ----

  // New elements are value-initialised, or each constructed from `args`.
  template <class... Args>
  void resize(std::size_t new_size, const Args&... args) {
    new_size <= size() ? storage().truncate(new_size) : repeat(new_size - size(), args...);
  }
  void resize(std::size_t new_size, const T& value) { resize<T>(new_size, value); }

  void shrink_to_fit() { storage().shrink_to_fit(); }

 protected:
  [[nodiscard]] Storage& storage() { return storage_; }
  [[nodiscard]] const Storage& storage() const { return storage_; }

 private:
  static constexpr bool has_two_ends() {
    return requires(Storage& storage) { storage.pop_front(); };
  }

  template <class... Args>
  void repeat(std::size_t count, const Args&... args) {
    storage().extend(count, [&](auto& room) { repeat_in(room, count, args...); });
  }

  static void repeat_in(auto& room, std::size_t count, const auto&... args) {
    if constexpr (requires { room.repeat_in_bulk(count, args...); }) {
      room.repeat_in_bulk(count, args...);
    } else {
      for (std::size_t built = 0; built < count; ++built) room.emplace_back(args...);
    }
  }

  static void append_in(auto& room, auto& elements) {
    if constexpr (requires { room.append_in_bulk(elements); }) {
      room.append_in_bulk(elements);
    } else {
      for (auto&& element : elements) room.emplace_back(std::forward<decltype(element)>(element));
    }
  }

  // `add()` builds the new elements at the back, while its arguments may still refer to the old ones. They
  // then move to their place, or are removed again if the memory for that is lacking.
  template <class Add>
  Iterator insert_by(ConstIterator position, Add add) {
    const std::ptrdiff_t index = position - this->cbegin();
    const std::size_t old_size = size();
    add();
    try {
      move_tail_to(index, static_cast<std::ptrdiff_t>(old_size));
    } catch (...) {
      storage().truncate(old_size);
      throw;
    }
    return begin() + index;
  }

  void move_tail_to(std::ptrdiff_t index, std::ptrdiff_t tail) {
    if constexpr (has_two_ends()) {
      if (index < tail - index) return move_tail_by_the_front(index, std::ssize(*this) - tail);
    }
    bring_forward(begin() + index, begin() + tail, end());
  }

  void move_tail_by_the_front(std::ptrdiff_t index, std::ptrdiff_t count) {
    std::ptrdiff_t moved = 0;
    try {
      for (; moved < count; ++moved) {
        storage().emplace_front(std::move(this->back()));
        pop_back();
      }
      bring_forward(this->rend() - count - index, this->rend() - count, this->rend());
    } catch (...) {
      for (; moved > 0; --moved) storage().pop_front();
      throw;
    }
  }

  Storage storage_;
  TENURE_FIELDS(storage_)
};

}  // namespace tenure::detail
