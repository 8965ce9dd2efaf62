// Using pointers to objects that exist. The twins are shared_ptr, weak_ptr and thread_local.
#include <atomic>
#include <functional>

#include "everyday/operation.hpp"

namespace bench {
namespace {

constexpr std::size_t few = 1024;

struct Holder {
  tenure::Field<Small> strong;
  tenure::WeakField<Small> weak;
  tenure::AtomicField<Small> atomic;
  TENURE_FIELDS(strong, weak, atomic)
};

struct StdHolder {
  std::shared_ptr<Small> strong;
  std::weak_ptr<Small> weak;
  std::atomic<std::shared_ptr<Small>> atomic;
};

struct Link {
  tenure::Field<Link> next;
  TENURE_FIELDS(next)
};

struct StdLink {
  std::shared_ptr<StdLink> next;
};

// Calls body(holder, object) in each round.
template <auto body>
operation with_holder(const char* name) {
  static constexpr auto run = [](const auto& holder, const auto& object) {
    holder->strong = object;
    holder->weak = object;
    holder->atomic.store(object);
    repeat([&](std::size_t) { body(*holder, object); });
  };
  return {name, [] { run(tenure::make<Holder>(), tenure::make<Small>()); },
          [] { run(std::make_shared<StdHolder>(), std::make_shared<Small>()); }};
}

template <class On>
void store_new() {
  const auto holder =
      On::template make<std::conditional_t<std::is_same_v<On, OnTenure>, Holder, StdHolder>>();
  repeat([&](std::size_t) { use(&(holder->strong = On::template make<Small>())); });
}

template <class On, class Node>
void follow_chain() {
  typename On::template Owner<Node> first;
  for (std::size_t index = 0; index < few; ++index) first = On::template make<Node>(first);
  repeat(few, [&](std::size_t) {
    for (const Node* node = first.get(); node != nullptr; node = node->next.get()) use(node);
  });
}

template <class On>
void assign_owner() {
  const auto objects = make_many<On>(2);
  auto current = objects[0];
  repeat([&](std::size_t n) { use((current = objects[n % 2]).get()); });
}

template <class On, std::size_t count>
void push_owners() {
  const auto object = On::template make<Small>();
  repeat(count, [&](std::size_t) {
    std::vector<std::remove_const_t<decltype(object)>> owners;
    // NOLINTNEXTLINE(performance-inefficient-vector-operation): growing is part of it
    for (std::size_t index = 0; index < count; ++index) owners.push_back(object);
    use(owners.data());
  });
}

template <class On>
void assign_in_vector() {
  auto objects = make_many<On>(few);
  const auto others = make_many<On>(few - 1);
  repeat([&](std::size_t n) { use(&(objects[n % few] = others[n % (few - 1)])); });
}

template <class On, template <class> class Weak>
void make_weak() {
  const auto object = On::template make<Small>();
  repeat([&](std::size_t) {
    const Weak<Small> weak = object;
    use(&weak);
  });
}

template <class On, template <class> class Weak>
void lock_weak() {
  const auto object = On::template make<Small>();
  const Weak<Small> weak = object;
  repeat([&](std::size_t) { use(weak.lock().get()); });
}

template <class On>
void exchange_atomic_owner() {
  const auto object = On::template make<Small>();
  const auto shared = std::make_unique<std::atomic<typename On::template Owner<Small>>>(object);
  repeat([&](std::size_t) { use(shared->exchange(object).get()); });
}

template <class On>
void copy_owner() {
  const auto object = On::template make<Small>();
  repeat([&](std::size_t) { use(decltype(object)(object).get()); });
}

thread_local std::shared_ptr<Small> per_thread;

}  // namespace

std::vector<operation> pointer_operations() {
  using tenure::WeakRoot;
  return {
      {"Root, copy", copy_owner<OnTenure>, copy_owner<OnStd>},
      {"Root, assign", assign_owner<OnTenure>, assign_owner<OnStd>},
      {"Root, push 1,000 on a std::vector", push_owners<OnTenure, 1000>, push_owners<OnStd, 1000>},
      {"Root, push 1,000,000 on a std::vector", push_owners<OnTenure, 1000000>, push_owners<OnStd, 1000000>},
      {"Root, assign in a std::vector", assign_in_vector<OnTenure>, assign_in_vector<OnStd>},
      {"std::atomic<Root>, exchange", exchange_atomic_owner<OnTenure>, exchange_atomic_owner<OnStd>},
      {"Pin, make",
       [] {
         const auto object = tenure::make<Small>();
         repeat([&](std::size_t) { use(tenure::Pin<Small>(object).get()); });
       },
       copy_owner<OnStd>},
      {"Field, follow", follow_chain<OnTenure, Link>, follow_chain<OnStd, StdLink>},
      with_holder<[](auto& holder, const auto& object) {
        use(&(holder.strong = object));
        use(&(holder.strong = nullptr));
      }>("Field, store and clear"),
      {"Field, store a new object", store_new<OnTenure>, store_new<OnStd>},
      with_holder<[](auto& holder, const auto&) { use(holder.atomic.load().get()); }>("AtomicField, load"),
      with_holder<[](auto& holder, const auto& object) { holder.atomic.store(object); }>(
          "AtomicField, store"),
      with_holder<[](auto& holder, const auto& object) {
        auto expected = object;
        use(holder.atomic.compare_exchange_strong(expected, object));
      }>("AtomicField, compare and exchange"),
      with_holder<[](auto& holder, const auto&) { use(holder.weak.lock().get()); }>("WeakField, lock"),
      {"WeakRoot, make", make_weak<OnTenure, WeakRoot>, make_weak<OnStd, std::weak_ptr>},
      {"WeakRoot, lock", lock_weak<OnTenure, WeakRoot>, lock_weak<OnStd, std::weak_ptr>},
      {"WeakReference, get",
       [] {
         const auto object = tenure::make<Small>();
         const auto weak = tenure::make<tenure::WeakReference<Small>>(object);
         repeat([&](std::size_t) { use(weak->get().get()); });
       },
       lock_weak<OnStd, std::weak_ptr>},
      {"SoftReference, get",
       [] {
         const auto object = tenure::make<Small>();
         const auto soft = tenure::make<tenure::SoftReference<Small>>(object);
         repeat([&](std::size_t) { use(soft->get().get()); });
       },
       lock_weak<OnStd, std::weak_ptr>},
      {"identity_hash",
       [] {
         const auto objects = make_many<OnTenure>(few);
         repeat([&](std::size_t n) { use(tenure::identity_hash(objects[n % few].get())); });
       },
       [] {
         const auto objects = make_many<OnStd>(few);
         repeat([&](std::size_t n) { use(std::hash<std::shared_ptr<Small>>()(objects[n % few])); });
       }},
      {"ThreadLocal, get",
       [] {
         const auto local = tenure::make<tenure::ThreadLocal<Small>>();
         local->set(tenure::make<Small>());
         repeat([&](std::size_t) { use(local->get().get()); });
       },
       [] {
         per_thread = std::make_shared<Small>();
         repeat([](std::size_t) { use(std::shared_ptr(per_thread).get()); });
       }},
      {"ThreadLocal, set",
       [] {
         const auto local = tenure::make<tenure::ThreadLocal<Small>>();
         const auto objects = make_many<OnTenure>(2);
         repeat([&](std::size_t n) { local->set(objects[n % 2]); });
       },
       [] {
         const auto objects = make_many<OnStd>(2);
         repeat([&](std::size_t n) { use(&(per_thread = objects[n % 2])); });
       }},
  };
}

}  // namespace bench
