// What makes the standard algorithms work on Fields and on Tenure's containers, each of which includes this.
#pragma once

#include <algorithm>
#include <cstddef>
#include <functional>
#include <iterator>
#include <utility>

#include <tenure/detail/adaptors.hpp>
#include <tenure/detail/container.hpp>
#include <tenure/detail/inserters.hpp>
#include <tenure/detail/temporary_buffer.hpp>

namespace tenure {

// Both return the number of elements removed.
template <detail::Growable Container, class Predicate>
std::size_t erase_if(Container& container, Predicate predicate) {
  const std::size_t old_size = container.size();
  if constexpr (requires { typename Container::key_type; }) {
    for (auto entry = container.begin(); entry != container.end();)
      entry = predicate(*entry) ? container.erase(entry) : entry + 1;
  } else {
    container.erase(std::remove_if(container.begin(), container.end(), std::move(predicate)),
                    container.end());
  }
  return old_size - container.size();
}

template <detail::Growable Container, class Value = typename Container::value_type>
std::size_t erase(Container& container, const Value& value) {
  return tenure::erase_if(container, [&](const auto& element) { return element == value; });
}

// As std::ranges::stable_sort.
template <std::ranges::random_access_range Range, class Less = std::ranges::less,
          class Project = std::identity>
void stable_sort(Range&& range, Less less = {}, Project project = {}) {
  std::ranges::stable_sort(range, std::move(less), std::move(project));
}

// As std::ranges::stable_partition, but returns the number of elements that passed the test.
template <std::ranges::random_access_range Range, class Test, class Project = std::identity>
std::size_t stable_partition(Range&& range, Test test, Project project = {}) {
  const auto first = std::ranges::begin(range);
  const auto passes = [&](auto&& element) { return std::invoke(test, std::invoke(project, element)); };
  return static_cast<std::size_t>(std::stable_partition(first, first + std::ranges::distance(range), passes) -
                                  first);
}

}  // namespace tenure

// Programs call these by their qualified names, and the standard has one overload for each container.
namespace std {
using tenure::erase;
using tenure::erase_if;
}  // namespace std
