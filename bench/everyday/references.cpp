// Reference objects, and the tables and caches that are built on them. The twins are what a program writes
// without Tenure: weak_ptr, a custom deleter, and std::unordered_map under a mutex.
#include <list>
#include <mutex>
#include <unordered_map>

#include "everyday/operation.hpp"

namespace bench {
namespace {

using Shared = std::shared_ptr<Small>;

template <template <class> class Reference>
operation making(const char* name) {
  return {
      name,
      [] { repeat([](std::size_t) { use(tenure::make<Reference<Small>>(tenure::make<Small>()).get()); }); },
      [] {
        repeat([](std::size_t) {
          use(std::make_shared<std::weak_ptr<Small>>(std::make_shared<Small>()).get());
        });
      }};
}

class StdWeakMap {
 public:
  void put(const Shared& key, const Shared& value) { entries_[key.get()] = {key, value}; }

  [[nodiscard]] Shared get(const Shared& key) const {
    const auto found = entries_.find(key.get());
    return found != entries_.end() && !found->second.first.expired() ? found->second.second : nullptr;
  }

 private:
  std::unordered_map<const Small*, std::pair<std::weak_ptr<Small>, Shared>> entries_;
};

template <class On, class Map, std::size_t count, bool puts>
void use_weak_map() {
  const auto keys = make_many<On>(count);
  const auto map = On::template make<Map>();
  for (const auto& key : keys) map->put(key, keys[0]);
  repeat([&](std::size_t n) {
    const auto& key = keys[pick(n, count)];
    puts ? map->put(key, keys[n % 2]) : use(map->get(key).get());
  });
}

template <std::size_t count, bool puts>
operation weak_map(const char* name) {
  return {name, use_weak_map<OnTenure, tenure::WeakMap<Small, Small>, count, puts>,
          use_weak_map<OnStd, StdWeakMap, count, puts>};
}

// It stands for both caches: a program that has no soft references bounds its cache by itself.
class StdLruCache {
 public:
  explicit StdLruCache(std::size_t limit) : limit_(limit) {}

  Shared get(std::size_t key) {
    const std::lock_guard lock(mutex_);
    const auto found = places_.find(key);
    if (found == places_.end()) return nullptr;
    order_.splice(order_.end(), order_, found->second);
    return found->second->second;
  }

  Shared put(std::size_t key, const Shared& value) {
    const std::lock_guard lock(mutex_);
    const auto [place, is_new] = places_.try_emplace(key);
    if (!is_new) {
      order_.splice(order_.end(), order_, place->second);
      return std::exchange(place->second->second, value);
    }
    place->second = order_.emplace(order_.end(), key, value);
    if (places_.size() > limit_) {
      places_.erase(order_.front().first);
      order_.pop_front();
    }
    return nullptr;
  }

 private:
  using Order = std::list<std::pair<std::size_t, Shared>>;

  std::size_t limit_;
  std::mutex mutex_;
  Order order_;
  std::unordered_map<std::size_t, Order::iterator> places_;
};

using Lru = tenure::LruCache<std::size_t, Small>;
using Soft = tenure::SoftCache<std::size_t, Small>;

template <class On, class Cache, std::size_t count, std::size_t keys_put>
void use_cache() {
  const auto cache = [] {
    if constexpr (std::is_same_v<Cache, Soft>) {
      return On::template make<Cache>();
    } else {
      return On::template make<Cache>(count);
    }
  }();
  for (std::size_t key = 0; key < count; ++key) cache->put(key, On::template make<Small>());
  repeat([&](std::size_t n) {
    use((keys_put != 0 ? cache->put(pick(n, keys_put), On::template make<Small>())
                       : cache->get(pick(n, count)))
            .get());
  });
}

// With no keys to put, it gets.
template <class Cache, std::size_t count, std::size_t keys_put = 0>
operation cache(const char* name) {
  return {name, use_cache<OnTenure, Cache, count, keys_put>, use_cache<OnStd, StdLruCache, count, keys_put>};
}

void pass_through_queue() {
  const auto queue = tenure::make<tenure::ReferenceQueue>();
  const auto object = tenure::make<Small>();
  repeat([&](std::size_t) {
    tenure::make<tenure::PhantomReference<Small>>(object, queue)->enqueue();
    use(queue->poll().get());
  });
}

void pass_through_list() {
  std::mutex mutex;
  std::list<std::shared_ptr<std::weak_ptr<Small>>> queue;
  const auto object = std::make_shared<Small>();
  repeat([&](std::size_t) {
    if (const std::lock_guard lock(mutex); true)
      queue.push_back(std::make_shared<std::weak_ptr<Small>>(object));
    const std::lock_guard lock(mutex);
    use(queue.front().get());
    queue.pop_front();
  });
}

}  // namespace

std::vector<operation> reference_operations() {
  constexpr std::size_t few = 100;
  constexpr std::size_t many = 200000;
  return {
      making<tenure::WeakReference>("WeakReference, make with its object"),
      making<tenure::SoftReference>("SoftReference, make with its object"),
      {"ReferenceQueue, enqueue and poll", pass_through_queue, pass_through_list},
      weak_map<few, false>("WeakMap of 100, get"),
      weak_map<many, false>("WeakMap of 200,000, get"),
      weak_map<few, true>("WeakMap of 100, put"),
      weak_map<many, true>("WeakMap of 200,000, put"),
      cache<Lru, few>("LruCache of 100, get"),
      cache<Lru, many>("LruCache of 200,000, get"),
      cache<Lru, few, 2 * few>("LruCache of 100, put"),
      cache<Lru, many, 2 * many>("LruCache of 200,000, put"),
      cache<Soft, few>("SoftCache of 100, get"),
      cache<Soft, many>("SoftCache of 200,000, get"),
      cache<Soft, few, few>("SoftCache of 100, put"),
      cache<Soft, many, many>("SoftCache of 200,000, put"),
  };
}

}  // namespace bench
