// Making objects that die at once. The twins are make_shared, std::string and std::function.
#include <cstdlib>
#include <functional>
#include <string>
#include <vector>

#include "everyday/operation.hpp"

namespace bench {
namespace {

struct Wide {
  std::array<long, 32> values{};
};

struct alignas(64) Aligned {
  long value = 0;
};

struct Destructible {
  Destructible() = default;
  Destructible(const Destructible&) = delete;
  Destructible& operator=(const Destructible&) = delete;
  ~Destructible() { value = 1; }
  volatile long value = 0;  // or the destructor would be empty
};

struct Polymorphic {
  virtual ~Polymorphic() = default;
  long value = 0;
};

struct Named {
  std::string name = "longer than what a string keeps in place";
};

struct Finalized : tenure::Finalizable {
  void finalize() { use(this); }
  long value = 0;
};

template <class On>
struct Pair {
  typename On::template Member<Small> first, second;
};

template <>
struct Pair<OnTenure> {
  tenure::Field<Small> first, second;
  TENURE_FIELDS(first, second)
};

template <class On>
struct Parent {
  std::vector<std::shared_ptr<Small>> children;
};

template <>
struct Parent<OnTenure> {
  std::vector<tenure::Root<Small>> children;
  TENURE_FIELDS(children)
};

template <class On>
void make_parent() {
  repeat([](std::size_t) {
    const auto parent = On::template make<Parent<On>>();
    parent->children.push_back(On::template make<Small>());
    use(parent.get());
  });
}

template <class On, class T>
void make_one() {
  repeat([](std::size_t) { use(On::template make<T>().get()); });
}

template <class On>
void make_pair() {
  const auto part = On::template make<Small>();
  repeat([&](std::size_t) { use(On::template make<Pair<On>>(part, part).get()); });
}

template <class T>
operation making(const char* name) {
  return {name, make_one<OnTenure, T>, make_one<OnStd, T>};
}

// NOLINTBEGIN(modernize-avoid-c-arrays): that is how make_shared makes one
template <std::size_t bytes>
operation array_of(const char* name) {
  return {name, [] { repeat([](std::size_t) { use(tenure::make_array<char>(unknown(bytes))->data()); }); },
          [] { repeat([](std::size_t) { use(std::make_shared<char[]>(unknown(bytes)).get()); }); }};
}

template <std::size_t length>
operation field_array_of(const char* name) {
  return {
      name,
      [] {
        repeat([](std::size_t) { use(tenure::make_array<tenure::Field<Small>>(unknown(length)).get()); });
      },
      [] {
        repeat([](std::size_t) { use(std::make_shared<std::shared_ptr<Small>[]>(unknown(length)).get()); });
      }};
}

template <std::size_t bytes>
operation buffer_of(const char* name) {
  return {name,
          [] { repeat([](std::size_t) { use(tenure::DirectBuffer::allocate(unknown(bytes))->data()); }); },
          [] { repeat([](std::size_t) { use(std::make_shared<std::byte[]>(unknown(bytes)).get()); }); }};
}
// NOLINTEND(modernize-avoid-c-arrays)

template <std::size_t bytes>
operation string_of(const char* name) {
  return {name,
          [] {
            const std::string text(unknown(bytes), 'x');
            repeat([&](std::size_t) { use(tenure::make_string(text)->data()); });
          },
          [] {
            const std::string text(unknown(bytes), 'x');
            repeat([&](std::size_t) { use(std::string(text).data()); });
          }};
}

struct Button {
  tenure::Function<long(long)> on_click;
  TENURE_FIELDS(on_click)
};

auto bind_on_tenure(const tenure::Root<Small>& target) {
  return tenure::closure([](const Small& self, long step) { return self.value + step; }, target);
}

auto bind_on_std(const std::shared_ptr<Small>& target) {
  return [target](long step) { return target->value + step; };
}

}  // namespace

std::vector<operation> object_operations() {
  constexpr std::size_t kib = 1024;
  return {
      making<Small>("make, 8 bytes"),
      making<Wide>("make, 256 bytes"),
      making<Aligned>("make, aligned to 64"),
      {"make, two Fields", make_pair<OnTenure>, make_pair<OnStd>},
      making<Destructible>("make, with a destructor"),
      making<Polymorphic>("make, with an empty virtual destructor"),
      {"make, with a listed std::vector of one Root", make_parent<OnTenure>, make_parent<OnStd>},
      making<Named>("make, with a std::string"),
      {"make, with a finalizer", make_one<OnTenure, Finalized>, make_one<OnStd, Destructible>},
      {"make, with a Cleaner",
       [] { repeat([](std::size_t n) { tenure::Cleaner::create(tenure::make<Small>(), [n] { use(n); }); }); },
       [] {
         repeat([](std::size_t n) {
           const auto deleter = [action = std::function([n] { use(n); })](const Small* object) {
             action();
             delete object;
           };
           use(std::shared_ptr<Small>(new Small, deleter).get());
         });
       }},
      array_of<16>("make_array, 16 bytes"),
      array_of<kib>("make_array, 1 KiB"),
      array_of<8 * kib>("make_array, 8 KiB"),
      array_of<64 * kib>("make_array, 64 KiB"),
      array_of<4 * kib * kib>("make_array, 4 MiB"),
      field_array_of<8>("make_array, 8 Fields"),
      field_array_of<10000>("make_array, 10,000 Fields"),
      string_of<10>("make_string, 10 bytes"),
      string_of<200>("make_string, 200 bytes"),
      string_of<4000>("make_string, 4,000 bytes"),
      string_of<100000>("make_string, 100,000 bytes"),
      {"String + String",
       [] {
         const auto part = tenure::make_string("twenty bytes of text");
         repeat([&](std::size_t) { use((part + part)->data()); });
       },
       [] {
         const std::string part = "twenty bytes of text";
         repeat([&](std::size_t) { use((part + part).data()); });
       }},
      buffer_of<64>("DirectBuffer, 64 bytes"),
      buffer_of<64 * kib>("DirectBuffer, 64 KiB"),
      buffer_of<4 * kib * kib>("DirectBuffer, 4 MiB"),
      {"Function, assign a closure",
       [] {
         const auto target = tenure::make<Small>();
         const auto button = tenure::make<Button>();
         repeat([&](std::size_t) { use(&(button->on_click = bind_on_tenure(target))); });
       },
       [] {
         const auto target = std::make_shared<Small>();
         std::function<long(long)> on_click;
         repeat([&](std::size_t) { use(&(on_click = bind_on_std(target))); });
       }},
      {"Function, call",
       [] {
         const auto button = tenure::make<Button>();
         button->on_click = bind_on_tenure(tenure::make<Small>());
         repeat([&](std::size_t) { use(button->on_click(1)); });
       },
       [] {
         const std::function<long(long)> on_click = bind_on_std(std::make_shared<Small>());
         repeat([&](std::size_t) { use((*unknown(&on_click))(1)); });
       }},
  };
}

}  // namespace bench
