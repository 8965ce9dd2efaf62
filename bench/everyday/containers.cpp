// The managed containers, of Fields where the standard ones have shared_ptrs.
#include <algorithm>
#include <deque>
#include <string>
#include <unordered_map>
#include <unordered_set>

#include "everyday/operation.hpp"
#include "harness/random.hpp"

namespace bench {
namespace {

using Field = tenure::Field<Small>;
using Shared = std::shared_ptr<Small>;

struct TenureKit : OnTenure {
  using Numbers = tenure::Vector<std::size_t>;
  using Vector = tenure::Vector<Field>;
  using Deque = tenure::Deque<Field>;
  using Map = tenure::HashMap<std::size_t, Field>;
  using Names = tenure::HashMap<tenure::Field<tenure::String>, int>;
  using Set = tenure::HashSet<Field>;
};

struct StdKit : OnStd {
  using Numbers = std::vector<std::size_t>;
  using Vector = std::vector<Shared>;
  using Deque = std::deque<Shared>;
  using Map = std::unordered_map<std::size_t, Shared>;
  using Names = std::unordered_map<std::string, int>;
  using Set = std::unordered_set<Shared>;
};

// `body` is a generic lambda that takes the kit and the size.
template <auto body, std::size_t count>
operation with(const char* name) {
  return {name, [] { body(TenureKit(), count); }, [] { body(StdKit(), count); }};
}

template <class Kit, class Container>
auto filled(std::size_t count) {
  auto container = Kit::template make<Container>();
  for (const auto& object : make_many<Kit>(count)) container->insert(container->end(), object);
  return container;
}

constexpr auto push_numbers = []<class Kit>(Kit, std::size_t count) {
  repeat(count, [&](std::size_t) {
    const auto numbers = Kit::template make<typename Kit::Numbers>();
    for (std::size_t index = 0; index < count; ++index) numbers->push_back(index);
    use(numbers->data());
  });
};

constexpr auto push_pointers = []<class Kit>(Kit, std::size_t count) {
  const auto object = Kit::template make<Small>();
  repeat(count, [&](std::size_t) {
    const auto vector = Kit::template make<typename Kit::Vector>();
    for (std::size_t index = 0; index < count; ++index) vector->push_back(object);
    use(vector->data());
  });
};

constexpr auto iterate = []<class Kit>(Kit, std::size_t count) {
  const auto vector = filled<Kit, typename Kit::Vector>(count);
  repeat(count, [&](std::size_t) {
    long sum = 0;
    for (const auto& element : *vector) sum += element->value;
    use(sum);
  });
};

constexpr auto copy = []<class Kit>(Kit, std::size_t count) {
  const auto vector = filled<Kit, typename Kit::Vector>(count);
  repeat(count, [&](std::size_t) { use(Kit::template make<typename Kit::Vector>(*vector)->data()); });
};

constexpr auto erase_front = []<class Kit>(Kit, std::size_t count) {
  const auto vector = filled<Kit, typename Kit::Vector>(count);
  const auto object = Kit::template make<Small>();
  repeat([&](std::size_t) {
    vector->erase(vector->begin());
    vector->push_back(object);
  });
};

constexpr auto sort = []<class Kit>(Kit, std::size_t count) {
  const auto vector = filled<Kit, typename Kit::Vector>(count);
  repeat(count, [&](std::size_t n) {
    for (std::size_t index = 0; index < count; ++index)
      (*vector)[index]->value = static_cast<long>(scramble(n * count + index));
    using std::sort;
    sort(vector->begin(), vector->end(),
         [](const auto& left, const auto& right) { return left->value < right->value; });
  });
};

constexpr auto rotate_deque = []<class Kit>(Kit, std::size_t count) {
  const auto deque = filled<Kit, typename Kit::Deque>(count);
  const auto object = Kit::template make<Small>();
  repeat([&](std::size_t) {
    deque->pop_front();
    deque->push_back(object);
  });
};

template <class Kit>
auto filled_map(std::size_t count, const typename Kit::template Owner<Small>& object) {
  auto map = Kit::template make<typename Kit::Map>();
  for (std::size_t key = 0; key < count; ++key) map->emplace(scramble(key), object);
  return map;
}

constexpr auto insert = []<class Kit>(Kit, std::size_t count) {
  const auto object = Kit::template make<Small>();
  repeat(count, [&](std::size_t) { use(filled_map<Kit>(count, object)->size()); });
};

constexpr auto find = []<class Kit>(Kit, std::size_t count) {
  const auto map = filled_map<Kit>(count, Kit::template make<Small>());
  repeat([&](std::size_t n) { use(map->find(scramble(pick(n, count)))->second.get()); });
};

constexpr auto replace = []<class Kit>(Kit, std::size_t count) {
  const auto object = Kit::template make<Small>();
  const auto map = filled_map<Kit>(count, object);
  repeat([&](std::size_t n) {
    map->erase(scramble(n));
    map->emplace(scramble(n + count), object);
  });
};

constexpr auto find_name = []<class Kit>(Kit, std::size_t count) {
  std::vector<std::string> names(count);
  const auto map = Kit::template make<typename Kit::Names>();
  for (std::size_t index = 0; index < count; ++index)
    (*map)[names[index] = "name " + std::to_string(index)] = 1;
  repeat([&](std::size_t n) { use(map->find(names[pick(n, count)])->second); });
};

constexpr auto contains = []<class Kit>(Kit, std::size_t count) {
  const auto objects = make_many<Kit>(count);
  const auto set = Kit::template make<typename Kit::Set>();
  for (const auto& object : objects) set->insert(object);
  repeat([&](std::size_t n) { use(set->contains(objects[pick(n, count)])); });
};

}  // namespace

std::vector<operation> container_operations() {
  constexpr std::size_t few = 100;
  constexpr std::size_t many = 200000;
  return {
      with<push_numbers, few>("Vector of 100 numbers, push_back"),
      with<push_numbers, many>("Vector of 200,000 numbers, push_back"),
      with<push_pointers, few>("Vector of 100 Fields, push_back"),
      with<push_pointers, many>("Vector of 200,000 Fields, push_back"),
      with<iterate, few>("Vector of 100 Fields, iterate"),
      with<iterate, many>("Vector of 200,000 Fields, iterate"),
      with<copy, few>("Vector of 100 Fields, copy"),
      with<copy, many>("Vector of 200,000 Fields, copy"),
      with<erase_front, few>("Vector of 100 Fields, erase the first"),
      with<erase_front, many>("Vector of 200,000 Fields, erase the first"),
      with<sort, few>("Vector of 100 Fields, sort"),
      with<sort, many>("Vector of 200,000 Fields, sort"),
      with<rotate_deque, few>("Deque of 100, push and pop"),
      with<rotate_deque, many>("Deque of 200,000, push and pop"),
      with<insert, few>("HashMap of 100, insert"),
      with<insert, many>("HashMap of 200,000, insert"),
      with<find, few>("HashMap of 100, find"),
      with<find, many>("HashMap of 200,000, find"),
      with<replace, few>("HashMap of 100, erase and insert"),
      with<replace, many>("HashMap of 200,000, erase and insert"),
      with<find_name, few>("HashMap of 100 Strings, find"),
      with<find_name, many>("HashMap of 200,000 Strings, find"),
      with<contains, few>("HashSet of 100 Fields, contains"),
      with<contains, many>("HashSet of 200,000 Fields, contains"),
  };
}

}  // namespace bench
