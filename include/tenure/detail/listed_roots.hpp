// The way from a member in TENURE_FIELDS to the Roots that it owns.
//
// Containers are recognised by their members, so that no program has to compile <map> for it. A view or a
// shared_ptr does not own alone, and is plain data here.
#pragma once

#include <array>
#include <cstddef>
#include <memory>
#include <optional>
#include <tuple>
#include <type_traits>
#include <utility>
#include <variant>

#include <tenure/detail/shape.hpp>
#include <tenure/detail/type_name.hpp>

namespace tenure {

template <class T>
class Root;

namespace detail {

template <class T>
inline constexpr bool is_root = false;
template <class T>
inline constexpr bool is_root<Root<T>> = true;

template <class... Types>
struct Members {};

template <class... Types>
Members<Types...> members_of(const Types&... members);

// In each of these, `Parts` are the types that a member holds, and follow() gives those to a Tracer.
template <class Element>
struct PathThroughRange {
  using Parts = Members<Element>;
  static void follow(const auto& elements, auto& tracer) {
    // If another thread moves the container meanwhile, its end never comes.
    std::size_t left = ~std::size_t{0};
    if constexpr (requires { elements.size(); }) left = elements.size();
    for (const Element& element : elements) {
      if (left-- == 0) return;
      tracer(element);
    }
  }
};

template <class T>
struct PathByMembers {
  using Parts = Members<>;
};

template <class T>
concept Container = requires(const T& container) {
  typename T::allocator_type;
  typename T::value_type;
  container.begin() != container.end();
};

template <Container T>
struct PathByMembers<T> : PathThroughRange<typename T::value_type> {};

// A stack, queue or priority_queue, whose container is its protected member `c`.
template <class T>
  requires(Container<typename T::container_type> && !Container<T> && type_name<T>().starts_with("std::"))
struct PathByMembers<T> {
  using Parts = Members<typename T::container_type>;
  static void follow(const T& adaptor, auto& tracer) {
    struct Opened : T {
      static constexpr auto container() { return &Opened::c; }
    };
    tracer(adaptor.*Opened::container());
  }
};

// Specialised below, and for a class with a list.
template <class T>
struct RootPath : PathByMembers<T> {};

// `Outer` are the types that lead to T, since a class may hold containers of itself.
template <class T, class... Outer>
constexpr bool leads_to_root() {
  if constexpr (is_root<T> || (std::is_same_v<T, Outer> || ...)) {
    return is_root<T>;
  } else {
    return []<class... Parts>(Members<Parts...>) {
      return (leads_to_root<std::remove_cv_t<Parts>, T, Outer...>() || ...);
    }(typename RootPath<T>::Parts());
  }
}

template <class T>
concept HoldsRoots = leads_to_root<std::remove_cv_t<T>>();

// std::visit would throw if a thread that has woken in mid-pause changed the alternative.
template <class... Alternatives, class Visit>
bool visit_if_any(const std::variant<Alternatives...>& member, Visit visit) {
  const auto try_one = [&](const auto* value) {
    if (value != nullptr) visit(*value);
    return value != nullptr;
  };
  return [&]<std::size_t... index>(std::index_sequence<index...>) {
    return (try_one(std::get_if<index>(&member)) || ...);
  }(std::index_sequence_for<Alternatives...>());
}

template <class T>
struct RootPath<Root<T>> {
  static void follow(const Root<T>& root, auto& tracer) { tracer.visit_root(std::addressof(root)); }
};

template <class Base>
struct RootPath<BaseOf<Base>> {
  using Parts = Members<Base>;
  static void follow(const BaseOf<Base>& base, auto& tracer) { RootPath<Base>::follow(base.part, tracer); }
};

template <class T, std::size_t size>
struct RootPath<T[size]> : PathThroughRange<T> {};  // NOLINT(*-avoid-c-arrays): users' members
template <class T, std::size_t size>
struct RootPath<std::array<T, size>> : PathThroughRange<T> {};

template <class Value>
struct PathThroughOptional {
  using Parts = Members<Value>;
  static void follow(const auto& holder, auto& tracer) {
    if (holder) tracer(*holder);
  }
};

template <class T>
struct RootPath<std::optional<T>> : PathThroughOptional<T> {};
template <class T>
  requires(!std::is_array_v<T>)
struct RootPath<std::unique_ptr<T>> : PathThroughOptional<T> {};

template <class... Elements>
struct PathThroughTuple {
  using Parts = Members<Elements...>;
  static void follow(const auto& elements, auto& tracer) { std::apply(tracer, elements); }
};

template <class First, class Second>
struct RootPath<std::pair<First, Second>> : PathThroughTuple<First, Second> {};
template <class... Elements>
struct RootPath<std::tuple<Elements...>> : PathThroughTuple<Elements...> {};

template <class... Alternatives>
struct RootPath<std::variant<Alternatives...>> {
  using Parts = Members<Alternatives...>;
  static void follow(const std::variant<Alternatives...>& member, auto& tracer) {
    visit_if_any(member, [&](const auto& value) { tracer(value); });
  }
};

}  // namespace detail
}  // namespace tenure
