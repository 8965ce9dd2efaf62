// A Field that TENURE_FIELDS omits is named in every build, even if the type's first instance lacked it.
#include <optional>
#include <variant>

#include "support/heap_fixture.hpp"

namespace tenure::test {
namespace {

class UnlistedField : public HeapTest {
 protected:
  void SetUp() override { start_heap("-XX:-VerifyHeap"); }

  // Whichever collection comes next, and whether the holder is young or old.
  template <class Holder>
  static void expect_named(const char* message) {
    make<Holder>();
    const Root holder = make<Holder>();
    const auto fill_and = [&](void (*collection)()) {
      holder->fill();
      collection();
    };
    EXPECT_DEATH(fill_and(collect_young), message);
    EXPECT_DEATH(fill_and(collect), message);
    collect();
    EXPECT_DEATH(fill_and(collect_young), message);
  }
};

struct ForgetsAnOptional {
  void fill() { forgotten.emplace(make<Node>()); }

  long gap = 0;
  std::optional<Field<Node>> forgotten;
};

TEST_F(UnlistedField, InAnOptional) {
  expect_named<ForgetsAnOptional>("ForgetsAnOptional has a Field at offset 8 .*TENURE_FIELDS");
}

struct ForgetsAVariant {
  void fill() { forgotten.emplace<Field<Node>>(make<Node>()); }

  Field<Node> listed;
  std::variant<long, Field<Node>> forgotten;
  TENURE_FIELDS(listed)
};

TEST_F(UnlistedField, InAVariant) {
  expect_named<ForgetsAVariant>("ForgetsAVariant has a Field at offset 8 .*TENURE_FIELDS");
}

struct HalfListedPair {
  Field<Node> listed;
  Field<Node> forgotten;
  TENURE_FIELDS(listed)
};

struct HoldsPairs {
  void fill() { pairs.emplace_back().forgotten = make<Node>(); }

  Vector<HalfListedPair> pairs;
  TENURE_FIELDS(pairs)
};

TEST_F(UnlistedField, InAnElementOfAVector) {
  expect_named<HoldsPairs>("HalfListedPair.* has a Field at offset .*TENURE_FIELDS");
}

struct HoldsAnOptionalPair {
  void fill() { pair.emplace().forgotten = make<Node>(); }

  std::optional<HalfListedPair> pair = std::nullopt;
  TENURE_FIELDS(pair)
};

TEST_F(UnlistedField, InTheValueOfAListedOptional) {
  expect_named<HoldsAnOptionalPair>("HoldsAnOptionalPair has a Field at offset .*TENURE_FIELDS");
}

TEST_F(UnlistedField, AListedOneThatComesAndGoesIsNotAccused) {
  struct Careful {
    std::optional<Field<Node>> maybe;
    std::variant<long, Field<Node>> either;
    Vector<Field<Node>> many;
    TENURE_FIELDS(maybe, either, many)
  };
  const Root careful = make<Careful>();
  for (const auto collection : {collect_young, collect, collect_young}) {
    careful->maybe.emplace(make<Node>());
    careful->maybe.reset();
    careful->either.emplace<Field<Node>>(make<Node>());
    careful->either = 7L;
    careful->many.push_back(make<Node>());
    careful->many.pop_back();
    collection();
    EXPECT_EQ(std::get<long>(careful->either), 7);
  }
}

}  // namespace
}  // namespace tenure::test
