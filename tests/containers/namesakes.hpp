// For typed tests that run the same code on one of Tenure's containers and on its standard namesake.
#pragma once

#include <memory>
#include <utility>

#include "containers/fixtures.hpp"

namespace tenure::container_tests {

template <template <class...> class Container>
struct Standard {
  using Pointer = Root<Item>;
  template <class... Types>
  using Of = Container<Types...>;

  template <class Made, class... Args>
  static auto create(Args&&... args) {
    return std::make_unique<Made>(std::forward<Args>(args)...);
  }
};

template <template <class...> class Container>
struct Managed {
  using Pointer = Field<Item>;
  template <class... Types>
  using Of = Container<Types...>;

  template <class Made, class... Args>
  static auto create(Args&&... args) {
    return make<Made>(std::forward<Args>(args)...);
  }
};

}  // namespace tenure::container_tests
