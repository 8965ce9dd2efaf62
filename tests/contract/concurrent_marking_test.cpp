// No object is lost when its only owner changes in the middle of a concurrent marking.
#include <cstdint>
#include <memory>
#include <variant>

#include "support/concurrent_fixture.hpp"

namespace tenure::test {
namespace {

template <class Holder>
struct Distant {
  explicit Distant(int steps) : detour(make<Holder>().get(), steps) {}

  Holder& operator*() const { return *static_cast<Holder*>(detour.destination()); }

  Detour detour;
};

struct InField {
  Mortal* get() const { return field.get(); }
  void set(Mortal* object) { field = object; }

  Field<Mortal> field;
  TENURE_FIELDS(field)
};

class ConcurrentMarking : public ConcurrentTest {
 protected:
  // In whichever order marking takes the two paths, it ends one several steps before the other.
  template <class Holder>
  void expect_kept_in() {
    at_each_step([&] { exchange_objects(Distant<Holder>(3), Distant<Holder>(6)); });
  }

  template <class Holder>
  void expect_kept_outside_in() {
    at_each_step([&] { exchange_objects(std::make_unique<Holder>(), Distant<InField>(4)); });
  }

 private:
  void exchange_objects(const auto& near, const auto& far) {
    const auto set = [&](const Root<Mortal>& for_near, const Root<Mortal>& for_far) {
      (*near).set(for_near.get());
      (*far).set(for_far.get());
    };
    set(make<Mortal>(deaths), make<Mortal>(deaths));
    make_all_old();
    advance();

    set((*far).get(), (*near).get());
    finish_collection();
    EXPECT_EQ(deaths, 0);

    set(nullptr, nullptr);
    finish_collection();
    EXPECT_EQ(deaths, 2);
  }
};

TEST_F(ConcurrentMarking, AField) { expect_kept_in<InField>(); }

TEST_F(ConcurrentMarking, AnAtomicField) {
  struct Holder {
    Mortal* get() const { return field.load().get(); }
    void set(Mortal* object) { field.exchange(object); }

    AtomicField<Mortal> field;
    TENURE_FIELDS(field)
  };
  expect_kept_in<Holder>();
}

TEST_F(ConcurrentMarking, AVariant) {
  struct Holder {
    Mortal* get() const { return std::get<Field<Mortal>>(either).get(); }
    void set(Mortal* object) {
      either = -1L;
      if (object != nullptr) either.emplace<Field<Mortal>>(object);
    }

    std::variant<long, Field<Mortal>> either;
    TENURE_FIELDS(either)
  };
  expect_kept_in<Holder>();
}

TEST_F(ConcurrentMarking, AHook) {
  struct Holder : InField {
    void set(Mortal* object) {
      field = object;
      is_set = object != nullptr;
    }
    void trace(Tracer& tracer) {
      if (is_set) tracer(field);
    }

    bool is_set = false;
  };
  expect_kept_in<Holder>();
}

TEST_F(ConcurrentMarking, ATaggedField) {
  static constexpr Encoding boxed = Encoding::nan_boxed(0xfffc'0000'0000'0000);
  struct Holder {
    Mortal* get() const { return untag<Mortal>(word.load()); }
    void set(Mortal* object) {
      word = object != nullptr ? boxed.bits | reinterpret_cast<std::uintptr_t>(object) : 42;
    }

    TaggedField<boxed> word;
    TENURE_FIELDS(word)
  };
  expect_kept_in<Holder>();
}

TEST_F(ConcurrentMarking, ASlotOfARuntimeType) {
  struct Holder {
    static Root<void> allocate() {
      return RuntimeType({.name = "Slot", .size = 8, .slots = {{.name = "strong"}}}).allocate();
    }

    Mortal*& get() const { return *static_cast<Mortal**>(slots.get()); }
    void set(Mortal* object) const { store(get(), object); }

    Field<void> slots{allocate()};
    TENURE_FIELDS(slots)
  };
  expect_kept_in<Holder>();
}

TEST_F(ConcurrentMarking, ALargeArray) {
  struct Holder {
    Mortal* get() const { return array->at(index).get(); }
    void set(Mortal* object) {
      array->at(index) = nullptr;
      index = array->size() - 1 - index;
      array->at(index) = object;
    }

    std::size_t index = 0;
    Field<Array<Field<Mortal>>> array{make_array<Field<Mortal>>(10'000)};
    TENURE_FIELDS(array)
  };
  expect_kept_in<Holder>();
}

TEST_F(ConcurrentMarking, AVectorThatShiftsItsElements) {
  struct Holder {
    Mortal* get() const { return elements.front().get(); }
    void set(Mortal* object) {
      elements.back() = object;
      elements.erase(elements.begin(), elements.end() - 1);
      elements.resize(1000);
    }

    Holder() { elements.resize(1000); }

    Vector<Field<Mortal>> elements;
    TENURE_FIELDS(elements)
  };
  expect_kept_in<Holder>();
}

TEST_F(ConcurrentMarking, TheValueOfAnEphemeron) {
  struct Holder {
    Mortal* get() const { return pair.borrow_value(); }
    void set(Mortal* object) { pair.set(key.get(), object); }

    Ephemeron<Node, Mortal> pair;
    Field<Node> key{make<Node>()};
    TENURE_FIELDS(pair, key)
  };
  expect_kept_in<Holder>();
}

// In a moving program it also moves with every pause.
TEST_F(ConcurrentMarking, AYoungObject) {
  struct Holder {
    Mortal* get() const { return young->get(); }
    void set(Mortal* object) { young = make<InField>(object); }

    Field<InField> young;
    TENURE_FIELDS(young)
  };
  expect_kept_in<Holder>();
}

TEST_F(ConcurrentMarking, ARootInATable) {
  struct Holder {
    Mortal* get() const { return root.get(); }
    void set(Mortal* object) { root = object; }

    Root<Mortal> root;
  };
  expect_kept_outside_in<Holder>();
}

TEST_F(ConcurrentMarking, ANewRootInATable) {
  struct Holder {
    Mortal* get() const { return root->get(); }
    void set(Mortal* object) { root = std::make_unique<Root<Mortal>>(object); }

    std::unique_ptr<Root<Mortal>> root;
  };
  expect_kept_outside_in<Holder>();
}

TEST_F(ConcurrentMarking, APinInATable) {
  struct Holder {
    Mortal* get() const { return pin.get(); }
    void set(Mortal* object) { pin = Pin<Mortal>(object); }

    Pin<Mortal> pin;
  };
  expect_kept_outside_in<Holder>();
}

TEST_F(ConcurrentMarking, ASlotOfARootSource) {
  struct Holder {
    Mortal* get() const { return slot; }
    void set(Mortal* object) { slot = object; }

    Mortal* slot = nullptr;
    RootSource source{"slot", [this](Tracer& tracer) { tracer.strong(slot); }};
  };
  expect_kept_outside_in<Holder>();
}

}  // namespace
}  // namespace tenure::test
