// The standard insert iterators take a value_type, and so would turn a Root into a Field on the stack. Those
// of Tenure's containers pass on whatever they are given.
#pragma once

#include <cstddef>
#include <iterator>
#include <memory>
#include <type_traits>
#include <utility>

#include <tenure/detail/container.hpp>

namespace tenure::detail {

// `Self` has add(value).
template <class Self, class Container>
class Inserter {
 public:
  using iterator_category = std::output_iterator_tag;
  using value_type = void;
  using difference_type = std::ptrdiff_t;
  using pointer = void;
  using reference = void;
  using container_type = Container;

  // NOLINTNEXTLINE(bugprone-crtp-constructor-accessibility): it is inherited
  explicit Inserter(Container& target) : container(std::addressof(target)) {}

  template <class Value = typename Container::value_type>
    requires(!std::is_base_of_v<Inserter, std::remove_cvref_t<Value>>)
  Self& operator=(Value&& value) {  // NOLINT(misc-unconventional-assign-operator)
    self().add(std::forward<Value>(value));
    return self();
  }

  Self& operator*() { return self(); }
  Self& operator++() { return self(); }
  Self& operator++(int) { return self(); }

 protected:
  Container* container;

 private:
  Self& self() { return static_cast<Self&>(*this); }
};

}  // namespace tenure::detail

template <tenure::detail::Growable Container>
class std::back_insert_iterator<Container>
    : public tenure::detail::Inserter<std::back_insert_iterator<Container>, Container> {
  using Base = tenure::detail::Inserter<back_insert_iterator, Container>;
  friend Base;

  void add(auto&& value) { this->container->push_back(std::forward<decltype(value)>(value)); }

 public:
  using Base::Base, Base::operator=;
};

template <tenure::detail::Growable Container>
class std::front_insert_iterator<Container>
    : public tenure::detail::Inserter<std::front_insert_iterator<Container>, Container> {
  using Base = tenure::detail::Inserter<front_insert_iterator, Container>;
  friend Base;

  void add(auto&& value) { this->container->push_front(std::forward<decltype(value)>(value)); }

 public:
  using Base::Base, Base::operator=;
};

template <tenure::detail::Growable Container>
class std::insert_iterator<Container>
    : public tenure::detail::Inserter<std::insert_iterator<Container>, Container> {
  using Base = tenure::detail::Inserter<insert_iterator, Container>;
  friend Base;

  void add(auto&& value) {
    iter = std::next(this->container->insert(iter, std::forward<decltype(value)>(value)));
  }

 public:
  insert_iterator(Container& target, typename Container::iterator position) : Base(target), iter(position) {}
  using Base::operator=;

 protected:
  typename Container::iterator iter;
};
