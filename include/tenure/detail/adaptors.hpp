// std::stack, queue and priority_queue over a Vector or a Deque. The general ones cannot be traced, and would
// put Fields on the stack: push() takes a value_type, and a constructor takes a temporary container.
#pragma once

#include <algorithm>
#include <cstddef>
#include <iterator>
#include <utility>

#include <tenure/detail/container.hpp>
#include <tenure/tracer.hpp>

// As libstdc++ declares them, so that no program has to compile <stack> and <queue> for this.
// NOLINTBEGIN(readability-identifier-naming): the standard's names
namespace std {
template <class, class>
class stack;
template <class, class>
class queue;
template <class, class, class>
class priority_queue;
}  // namespace std

namespace tenure::detail {

template <class Container>
class Adapted {
 public:
  using container_type = Container;
  using value_type = typename Container::value_type;
  using size_type = std::size_t;
  using reference = value_type&;
  using const_reference = const value_type&;

  Adapted() = default;
  explicit Adapted(const Container& elements) : c(elements) {}
  explicit Adapted(Container&& elements) : c(std::move(elements)) {}
  template <std::input_iterator Source>
  Adapted(Source first, Source last) : c(first, last) {}

  [[nodiscard]] bool empty() const { return c.empty(); }
  [[nodiscard]] std::size_t size() const { return c.size(); }

  template <class... Args>
  reference emplace(Args&&... args) {
    return c.emplace_back(std::forward<Args>(args)...);
  }

  template <class Value = value_type>
  void push(Value&& value) {
    emplace(std::forward<Value>(value));
  }

  void swap(Adapted& other) noexcept { c.swap(other.c); }

  Container c;  // public, for the standard's comparisons
  TENURE_FIELDS(c)
};

}  // namespace tenure::detail

template <class T, tenure::detail::Growable Container>
class std::stack<T, Container> : public tenure::detail::Adapted<Container> {
 public:
  using tenure::detail::Adapted<Container>::Adapted;

  [[nodiscard]] T& top() { return this->c.back(); }
  [[nodiscard]] const T& top() const { return this->c.back(); }
  void pop() { this->c.pop_back(); }
};

template <class T, tenure::detail::Growable Container>
class std::queue<T, Container> : public tenure::detail::Adapted<Container> {
 public:
  using tenure::detail::Adapted<Container>::Adapted;

  [[nodiscard]] T& front() { return this->c.front(); }
  [[nodiscard]] T& back() { return this->c.back(); }
  [[nodiscard]] const T& front() const { return this->c.front(); }
  [[nodiscard]] const T& back() const { return this->c.back(); }
  void pop() { this->c.pop_front(); }
};

template <class T, tenure::detail::Growable Container, class Compare>
class std::priority_queue<T, Container, Compare> : public tenure::detail::Adapted<Container> {
  using Base = tenure::detail::Adapted<Container>;

 public:
  using value_compare = Compare;

  priority_queue() : comp() {}
  explicit priority_queue(const Compare& less) : comp(less) {}
  priority_queue(const Compare& less, const Container& elements)
      : priority_queue(elements.begin(), elements.end(), less) {}
  priority_queue(const Compare& less, Container&& elements) : Base(std::move(elements)), comp(less) {
    arrange();
  }
  template <std::input_iterator Source>
  priority_queue(Source first, Source last, const Compare& less = Compare()) : Base(first, last), comp(less) {
    arrange();
  }

  [[nodiscard]] const T& top() const { return this->c.front(); }

  template <class... Args>
  void emplace(Args&&... args) {
    Base::emplace(std::forward<Args>(args)...);
    std::push_heap(this->c.begin(), this->c.end(), comp);
  }

  template <class Value = T>
  void push(Value&& value) {
    emplace(std::forward<Value>(value));
  }

  void pop() {
    std::pop_heap(this->c.begin(), this->c.end(), comp);
    this->c.pop_back();
  }

  void swap(priority_queue& other) noexcept {
    Base::swap(other);
    std::ranges::swap(comp, other.comp);
  }

 protected:
  Compare comp;
  TENURE_FIELDS(tenure::base<Base>(this), comp)

 private:
  void arrange() { std::make_heap(this->c.begin(), this->c.end(), comp); }
};
// NOLINTEND(readability-identifier-naming)
