// The members of std::atomic that AtomicField and std::atomic<Root<T>> have in common. `Self` has store() and
// compare_exchange(), and gives its word by word(), encode() and decode().
#pragma once

#include <atomic>
#include <concepts>

#include <tenure/detail/thread_context.hpp>
#include <tenure/root.hpp>

namespace tenure::detail {

template <class Self, class T>
class AtomicOperations {
 public:
  using value_type = Root<T>;

  [[nodiscard]] bool is_lock_free() const noexcept { return Self::is_always_lock_free; }

  [[nodiscard]] Root<T> load(std::memory_order order = std::memory_order_seq_cst) const {
    pass_door();  // before it has the address, which another thread may drop
    return Self::decode(self().word().load(order));
  }
  operator Root<T>() const { return load(); }

  template <class Pointer = Root<T>>
    requires std::convertible_to<const Pointer&, Root<T>>
  void operator=(const Pointer& desired) {  // NOLINT(misc-unconventional-assign-operator): as in std::atomic
    self().store(desired);
  }

  // None fails spuriously. Given an order for each outcome, they take the strongest.
  bool compare_exchange_strong(Root<T>& expected, const Root<T>& desired,
                               std::memory_order order = std::memory_order_seq_cst) {
    return self().compare_exchange(expected, desired, order);
  }
  bool compare_exchange_strong(Root<T>& expected, const Root<T>& desired, std::memory_order /*success*/,
                               std::memory_order /*failure*/) {
    return compare_exchange_strong(expected, desired);
  }
  bool compare_exchange_weak(Root<T>& expected, const Root<T>& desired,
                             std::same_as<std::memory_order> auto... orders) {
    return compare_exchange_strong(expected, desired, orders...);
  }

  // By value, since a Root on the stack keeps its object from moving meanwhile.
  void wait(Root<T> old, std::memory_order order = std::memory_order_seq_cst) const {
    self().word().wait(Self::encode(old), order);
  }
  void notify_one() noexcept { self().word().notify_one(); }
  void notify_all() noexcept { self().word().notify_all(); }

 private:
  friend Self;
  AtomicOperations() = default;

  [[nodiscard]] Self& self() { return static_cast<Self&>(*this); }
  [[nodiscard]] const Self& self() const { return static_cast<const Self&>(*this); }
};

}  // namespace tenure::detail
