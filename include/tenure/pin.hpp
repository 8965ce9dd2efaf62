#pragma once

#include <tenure/detail/pointer.hpp>
#include <tenure/detail/root_cell.hpp>
#include <tenure/root.hpp>

namespace tenure {

// A Root whose object does not move, even in a program built with tenure::moving. There an address on a stack
// or in a register needs no Pin, and one that is kept anywhere else does: in a C library, in malloc'd memory,
// in a suspended coroutine. Other programs need none. See docs/moving.md.
template <class T>
class Pin : public detail::PointerOperations<Pin<T>, T> {
 public:
  constexpr Pin() : cell_(kind, nullptr) {}
  explicit Pin(const Root<T>& object) : cell_(kind, detail::erase_type(object.get())) {}
  Pin(const Pin& other) : cell_(kind, other.cell_.load()) {}
  Pin(Pin&& other) noexcept : cell_(kind, other.cell_.load()) { other.cell_.clear_after_load(); }
  ~Pin() = default;

  Pin& operator=(Pin other) noexcept {
    cell_.store(kind, other.cell_.load());
    other.cell_.clear_after_load();
    return *this;
  }

  [[nodiscard]] T* get() const { return static_cast<T*>(cell_.load()); }

  void reset() { cell_.store(kind, nullptr); }

 private:
  static constexpr detail::RootKind kind = detail::RootKind::pinning;

  detail::RootCell cell_;
};

template <class T>
Pin(const Field<T>&) -> Pin<T>;

template <class T>
inline constexpr bool detail::is_pin<Pin<T>> = true;

}  // namespace tenure

template <class T>
struct std::hash<tenure::Pin<T>> : tenure::detail::PointerHash<tenure::Pin<T>> {};
