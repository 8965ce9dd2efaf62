// How a Vector keeps its elements: in one store, which it replaces as it grows. See GrowableSequence.
#pragma once

#include <algorithm>
#include <cstddef>
#include <type_traits>
#include <utility>

#include <tenure/detail/vector_store.hpp>
#include <tenure/field.hpp>
#include <tenure/root.hpp>

namespace tenure::detail {

template <class T>
class VectorStorage {
 public:
  using Iterator = T*;
  using ConstIterator = const T*;

  VectorStorage() = default;
  VectorStorage(VectorStorage&& other) noexcept
      : store_(std::move(other.store_)), size_(std::exchange(other.size_, 0)) {}
  ~VectorStorage() = default;

  VectorStorage& operator=(VectorStorage&& other) noexcept {
    const Root<Store> store = std::move(other.store_);
    adopt(store, std::exchange(other.size_, 0));
    return *this;
  }

  // Without a branch, which would keep the optimiser from taking it out of a loop.
  [[nodiscard]] std::size_t size() const { return size_ * (store_ ? 1 : 0); }
  [[nodiscard]] std::size_t capacity() const { return store_ ? store_->capacity() : 0; }

  [[nodiscard]] T* begin() const { return store_ ? store_->data() : nullptr; }
  [[nodiscard]] T* end() const { return store_ ? store_->data() + size_ : nullptr; }
  T& operator[](std::size_t index) const { return store_->data()[index]; }

  template <class... Args>
  T& emplace_back(Args&&... args) {
    if constexpr (is_field<T> || std::is_scalar_v<T> || std::is_trivially_constructible_v<T, Args...>) {
      if (size_ < capacity()) [[likely]] {  // no constructor to guard against
        T& element = store_->emplace_back(std::forward<Args>(args)...);
        ++size_;
        return element;
      }
    }
    extend(1, [&](Store& store) { store.emplace_back(std::forward<Args>(args)...); });
    return (*this)[size_ - 1];
  }

  template <class Fill>
  void extend(std::size_t count, Fill fill) {
    if (count == 0) return;
    const std::size_t old_size = size();
    const bool fits = count <= capacity() - old_size;
    const Root<Store> store = fits ? Root<Store>(store_) : Store::create(capacity_to_add(count), old_size);
    try {
      fill(*store);
    } catch (...) {
      store->truncate(old_size);
      throw;
    }
    if (fits) {
      size_ += count;
    } else {
      move_to(store, old_size + count);
    }
  }

  void truncate(std::size_t new_size) noexcept {
    if (new_size == size()) return;
    size_ = new_size;
    store_->truncate(new_size);
  }

  void reserve(std::size_t count) {
    if (count > capacity()) move_to(Store::create(count, size()), size());
  }

  void shrink_to_fit() {
    if (size() == 0) {
      store_ = nullptr;
    } else if (size_ < capacity()) {
      move_to(Store::create(size_, size_), size_);
    }
  }

  void swap(VectorStorage& other) noexcept {
    store_.swap(other.store_);
    std::swap(size_, other.size_);
  }

 private:
  using Store = VectorStore<T>;

  static constexpr std::size_t min_capacity = 4;

  // `count` stands in for a sum that overflows, and the allocator refuses it.
  [[nodiscard]] std::size_t capacity_to_add(std::size_t count) const {
    return std::max({count, size() + count, 2 * size(), min_capacity});
  }

  // `store` has a gap for the present elements, and will then hold `new_size`.
  void move_to(const Root<Store>& store, std::size_t new_size) {
    try {
      if (size() != 0) store->take_front_from(*store_);
    } catch (...) {
      store->clear();
      throw;
    }
    adopt(store, new_size);
  }

  // The old store is emptied because, dead in Old, it would keep young objects alive until a full collection.
  void adopt(const Root<Store>& store, std::size_t new_size) noexcept {
    const Root<Store> old = store_;
    store_ = store;
    size_ = new_size;
    if (old) old->clear();
  }

  Field<Store> store_;    // null until there is an element, and again in its holder's destructor
  std::size_t size_ = 0;  // unlike the store's window, it never counts a half-built element
  TENURE_FIELDS(store_)
};

}  // namespace tenure::detail
