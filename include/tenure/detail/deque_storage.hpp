// How a Deque keeps its elements: in a ring of blocks (see deque_ring.hpp and GrowableSequence). The block
// that an end has just left stays in the ring, empty, so that going back and forth there allocates nothing.
#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <utility>

#include <tenure/array.hpp>
#include <tenure/detail/deque_ring.hpp>
#include <tenure/detail/vector_store.hpp>
#include <tenure/field.hpp>
#include <tenure/make.hpp>
#include <tenure/root.hpp>

namespace tenure::detail {

template <class T>
class DequeStorage {
 public:
  using Iterator = DequeIterator<T>;
  using ConstIterator = DequeIterator<const T>;

  DequeStorage() = default;
  DequeStorage(DequeStorage&& other) noexcept
      : ring_(std::move(other.ring_)), start_(other.start_), end_(std::exchange(other.end_, start_)) {}
  ~DequeStorage() = default;

  // The old elements go last, since `other` may be one of them.
  DequeStorage& operator=(DequeStorage&& other) noexcept {
    const Root<Ring> taken = std::move(other.ring_);
    const Root<Ring> old = ring_;
    ring_ = taken;
    start_ = other.start_;
    end_ = std::exchange(other.end_, start_);
    if (!old) return *this;
    for (const Field<Block>& block : *old) {
      if (block) block->clear();
    }
    return *this;
  }

  [[nodiscard]] std::size_t size() const { return ring_ ? end_ - start_ : 0; }

  [[nodiscard]] Iterator begin() const { return {ring_.get(), start_}; }
  [[nodiscard]] Iterator end() const { return {ring_.get(), start_ + size()}; }

  T& operator[](std::size_t index) const { return block(start_ + index)->data()[offset_of(start_ + index)]; }

  template <class... Args>
  T& emplace_back(Args&&... args) {
    if (offset_of(end_) == 0 || size() == 0) [[unlikely]]
      open_block(start_ + size(), offset_of(start_ + size()));
    T& element = block(end_)->emplace_back(std::forward<Args>(args)...);
    ++end_;
    return element;
  }

  template <class... Args>
  T& emplace_front(Args&&... args) {
    const std::size_t position = start_ - 1;
    if (offset_of(start_) == 0 || size() == 0) [[unlikely]]
      open_block(position, offset_of(position) + 1);
    T& element = block(position)->emplace_front(std::forward<Args>(args)...);
    --start_;
    return element;
  }

  template <class Fill>
  void extend(std::size_t count, Fill fill) {
    if (count == 0) return;
    if (ring_) return extend_in_place(count, fill);
    // In a constructor the ring must be set last: see SafeAlternative.
    const Root<DequeStorage> filled = make<DequeStorage>();
    filled->extend_in_place(count, fill);
    swap(*filled);
  }

  void pop_front() noexcept {
    const std::size_t position = start_++;
    block(position)->pop_front();
    if (offset_of(position + 1) == 0) drop_if_empty(position - block_length<T>());
  }

  void truncate(std::size_t new_size) noexcept {
    while (size() > new_size) {
      const std::size_t last = end_ - 1;
      const std::size_t count = std::min(size() - new_size, offset_of(last) + 1);
      const std::size_t new_edge = offset_of(last) + 1 - count;
      end_ -= count;
      block(last)->truncate(new_edge);
      if (new_edge == 0) drop_if_empty(last + block_length<T>());
    }
  }

  void shrink_to_fit() {
    if (size() == 0) {
      ring_ = nullptr;
    } else if (ring_size_for(size()) < ring_->size()) {
      replace_ring(size());
    }
  }

  void swap(DequeStorage& other) noexcept {
    ring_.swap(other.ring_);
    std::swap(start_, other.start_);
    std::swap(end_, other.end_);
  }

 private:
  using Block = VectorStore<T>;
  using Ring = DequeRing<T>;

  // Lets iterators go on reading a ring that has been replaced. Then empties it because, dead in Old, it
  // would keep young objects alive until a full collection.
  class FormerRing {
   public:
    explicit FormerRing(const Root<Ring>& ring = nullptr) : ring_(ring) {}
    FormerRing(const FormerRing&) = delete;
    FormerRing& operator=(const FormerRing&) = delete;
    ~FormerRing() {
      if (ring_) ring_->fill(nullptr);
    }

   private:
    Root<Ring> ring_;
  };

  static std::size_t offset_of(std::size_t position) { return position % block_length<T>(); }

  // Either end may have a block that is partly filled.
  static std::size_t ring_size_for(std::size_t count) { return std::bit_ceil(count / block_length<T>() + 2); }

  [[nodiscard]] Field<Block>& block(std::size_t position) const { return block_at(*ring_, position); }

  // The source may be this very Deque.
  template <class Fill>
  void extend_in_place(std::size_t count, Fill& fill) {
    const std::size_t old_size = size();
    // `count` stands in for a sum that overflows, and the allocator refuses it.
    const FormerRing former = reserve(std::max(count, old_size + count));
    try {
      fill(*this);
    } catch (...) {
      truncate(old_size);
      throw;
    }
  }

  FormerRing reserve(std::size_t count) {
    return ring_ && ring_size_for(count) <= ring_->size() ? FormerRing() : replace_ring(count);
  }

  FormerRing replace_ring(std::size_t count) {
    const Root<Ring> ring = make_array<Field<Block>>(ring_size_for(count));
    end_ = start_ + size();
    for (std::size_t index = 0; index < size(); index += block_length<T>() - offset_of(start_ + index))
      block_at(*ring, start_ + index) = block(start_ + index);
    const Root<Ring> old = ring_;
    ring_ = ring;
    return FormerRing(old);
  }

  // Gives `position` an empty block whose window is at `edge`.
  void open_block(std::size_t position, std::size_t edge) {
    reserve(size() + 1);
    if (block(position) && block(position)->is_empty_at(edge)) return;
    const Root<Block> fresh = Block::create(block_length<T>(), edge);
    block(position) = fresh;
  }

  void drop_if_empty(std::size_t position) noexcept {
    if (Field<Block>& spare = block(position); spare && spare->empty()) spare = nullptr;
  }

  Field<Ring> ring_;       // null until there is an element, and again in its holder's destructor
  std::size_t start_ = 0;  // the position of the first element
  std::size_t end_ = 0;
  TENURE_FIELDS(ring_)
};

}  // namespace tenure::detail
