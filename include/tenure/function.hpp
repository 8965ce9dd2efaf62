#pragma once

#include <cstddef>
#include <functional>
#include <tuple>
#include <type_traits>
#include <utility>

#include <tenure/detail/binding.hpp>
#include <tenure/field.hpp>
#include <tenure/make.hpp>
#include <tenure/root.hpp>

namespace tenure {

// What closure() returns: an ordinary value, which owns its objects through Roots.
template <class Callable, class... Bound>
struct Closure {
  Callable callable;
  std::tuple<typename detail::Binding<Bound>::Held...> bound;
};

// Like std::bind_front, for a Function:
//
//   button->on_click = closure(&Dialog::close, dialog);
//   node->visit = closure([](Node& self, int depth) { ... }, node);
//
// The Function keeps each Root, Field or raw pointer to a managed object in a Field, and the callable may
// take it as a Root<T>, a T* or a T&. As with a Root, a raw pointer into the heap must be to a whole object
// or a base. Other arguments, and pointers to objects outside the heap, are copied.
template <class Callable, class... Bound>
Closure<std::decay_t<Callable>, std::decay_t<Bound>...> closure(Callable&& callable, Bound&&... bound) {
  static_assert(!detail::HoldsFields<std::decay_t<Callable>>,
                "A callable with Fields cannot be on the stack. Bind the object that holds it.");
  return {std::forward<Callable>(callable),
          std::tuple<typename detail::Binding<std::decay_t<Bound>>::Held...>(
              detail::hold(std::forward<Bound>(bound))...)};
}

namespace detail {

template <class Signature>
class CallTarget;

template <class R, class... Args>
class CallTarget<R(Args...)> {
 public:
  virtual R call(Args&&... args) = 0;

 protected:
  ~CallTarget() = default;  // not virtual, so that most closures need no destructor
};

// A Closure once it is in the heap.
template <class Signature, class Callable, class... Bound>
class ManagedClosure;

template <class R, class... Args, class Callable, class... Bound>
class ManagedClosure<R(Args...), Callable, Bound...> final : public CallTarget<R(Args...)> {
 public:
  template <class Source, class... Held>
  explicit ManagedClosure(std::in_place_t, Source&& callable, Held&&... bound)
      : callable_(std::forward<Source>(callable)), bound_(std::forward<Held>(bound)...) {}

  R call(Args&&... args) override {
    return std::apply([&](auto&... stored) -> R { return call_with(stored..., std::forward<Args>(args)...); },
                      bound_);
  }

 private:
  R call_with(typename Binding<Bound>::Stored&... stored, Args&&... args) {
    if constexpr (std::is_invocable_v<Callable&, decltype(Binding<Bound>::pass(stored))..., Args...>) {
      return invoke(Binding<Bound>::pass(stored)..., std::forward<Args>(args)...);
    } else {
      return invoke(Binding<Bound>::pass_in_any_form(stored)..., std::forward<Args>(args)...);
    }
  }

  template <class... All>
  R invoke(All&&... all) {
    static_assert(std::is_invocable_r_v<R, Callable&, All...>,
                  "The callable must take the bound arguments, then the Function's, and return its result.");
    return static_cast<R>(std::invoke(callable_, std::forward<All>(all)...));
  }

  Callable callable_;
  std::tuple<typename Binding<Bound>::Stored...> bound_;
  TENURE_FIELDS(callable_, bound_)
};

template <class T>
inline constexpr bool is_closure = false;
template <class Callable, class... Bound>
inline constexpr bool is_closure<Closure<Callable, Bound...>> = true;

}  // namespace detail

template <class Signature>
class Function;

// A std::function whose bound objects are traced, so that it can be part of a cycle. Like a Field, it lives
// inside the heap. It takes a closure() or any plain callable, and its copies share that callable.
//
// What a lambda captures is not traced. A captured `this` or raw pointer only borrows, and capturing a Root
// stops the program: to own an object, bind it with closure().
template <class R, class... Args>
class Function<R(Args...)> {
  template <class Source, class Plain = std::decay_t<Source>>
  static constexpr bool accepts() {
    if constexpr (std::is_same_v<Plain, Function>) {
      return false;
    } else {
      return detail::is_closure<Plain> || std::is_invocable_r_v<R, Plain&, Args...>;
    }
  }

 public:
  static constexpr bool tenure_allocates_before_setting_fields = true;  // see SafeAlternative

  using result_type = R;

  Function(std::nullptr_t = nullptr) {}

  template <class Source>
    requires(accepts<Source>())
  Function(Source&& source)  // NOLINT(bugprone-forwarding-reference-overload): constrained
      : target_(make_target(std::forward<Source>(source))) {}

  explicit Function(const Function&) = default;
  template <std::same_as<Function> Copied>
  Function(const Copied&) = delete;  // It cannot leave the heap. Write a reference: `auto& x = node->call;`.
  Function(Function&&) noexcept = default;
  ~Function() = default;

  Function& operator=(const Function&) = default;
  Function& operator=(Function&&) noexcept = default;

  template <class Source>
    requires(accepts<Source>())
  Function& operator=(Source&& source) {
    target_ = make_target(std::forward<Source>(source));
    return *this;
  }

  Function& operator=(std::nullptr_t) {
    target_ = nullptr;
    return *this;
  }

  // Throws std::bad_function_call if empty. The callable may reassign the Function, or drop its holder.
  R operator()(Args... args) const {
    const Root<Target> target = target_;
    if (!target) throw std::bad_function_call();
    return target->call(std::forward<Args>(args)...);
  }

  explicit operator bool() const { return target_ != nullptr; }
  friend bool operator==(const Function& function, std::nullptr_t) { return !function; }

  void swap(Function& other) noexcept { target_.swap(other.target_); }
  friend void swap(Function& left, Function& right) noexcept { left.swap(right); }

 private:
  using Target = detail::CallTarget<R(Args...)>;

  template <class Callable, class... Bound>
  static Root<Target> make_target(Closure<Callable, Bound...> source) {
    return std::apply(
        [&](auto&... held) {
          return make<detail::ManagedClosure<R(Args...), Callable, Bound...>>(
              std::in_place, std::move(source.callable), std::move(held)...);
        },
        source.bound);
  }

  template <class Source, class Callable = std::decay_t<Source>>
    requires(!detail::is_closure<Callable>)
  static Root<Target> make_target(Source&& callable) {
    if constexpr (std::is_pointer_v<std::remove_reference_t<Source>> || std::is_member_pointer_v<Callable>) {
      if (callable == nullptr) return nullptr;
    }
    return make<detail::ManagedClosure<R(Args...), Callable>>(std::in_place, std::forward<Source>(callable));
  }

  Field<Target> target_;
  TENURE_FIELDS(target_)
};

}  // namespace tenure
