// A raw pointer or a view is valid wherever it is kept, for as long as its object has an owner.
#include <cstdio>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "addresses/fixture.hpp"

namespace tenure::test {
namespace {

using RawPointers = AddressTest;

struct Folder {
  Folder(Folder* parent, int levels) : parent(parent) {
    for (int count = 0; levels > 0 && count < 3; ++count) children.push_back(make<Folder>(this, levels - 1));
  }

  std::size_t count_linked_back() const {
    std::size_t count = 0;
    for (const Field<Folder>& child : children)
      count += (child->parent == this ? 1 : 0) + child->count_linked_back();
    return count;
  }

  Folder* parent;
  Vector<Field<Folder>> children;
  TENURE_FIELDS(children)
};

TEST_F(RawPointers, StatsSayThatNothingMoves) { EXPECT_FALSE(stats().objects_move); }

TEST_F(RawPointers, AChildPointsBackAtItsParent) {
  const Root box = make<Box<Folder>>();
  build_and_collect([&] { box->content = make<Folder>(nullptr, 4); });
  EXPECT_EQ(box->content->count_linked_back(), 3U + 9 + 27 + 81);
}

TEST_F(RawPointers, OwnNothing) {
  const Root box = make<Box<Folder>>();
  WeakRoot<Folder> parent;
  build_and_collect([&] {
    const Root top = make<Folder>(nullptr, 1);
    parent = top;
    box->content = top->children[0];
  });
  EXPECT_TRUE(parent.expired());
}

TEST_F(RawPointers, StayValidInStandardContainers) {
  const Root box = make<Box<Node>>();
  std::vector<const Node*> nodes;
  std::map<const Node*, int> values;
  build_and_collect([&] {
    box->content = make_list(1000);
    for (const Node* node = box->content.get(); node != nullptr; node = node->next.get()) {
      nodes.push_back(node);
      values[node] = node->value;
    }
  });
  for (const Node* node = box->content.get(); node != nullptr; node = node->next.get()) {
    ASSERT_EQ(nodes.at(node->value), node);
    ASSERT_EQ(values.at(node), node->value);
  }
}

TEST_F(RawPointers, StayValidThroughEveryAgeAndGeneration) {
  std::vector<Root<Node>> owners;
  std::vector<const Node*> nodes;
  for (unsigned round = 0; round <= max_age + 1; ++round) {
    on_another_thread([&] { nodes.push_back(owners.emplace_back(make<Node>()).get()); });
    collect_young();
  }
  EXPECT_EQ(generation_of(nodes.front()), Generation::old);
  EXPECT_EQ(generation_of(nodes.back()), Generation::survivor);
  collect_clearing_soft();
  for (std::size_t index = 0; index < nodes.size(); ++index) EXPECT_EQ(owners[index].get(), nodes[index]);
}

TEST_F(RawPointers, ViewsOfStringsStayValid) {
  const Root words = make<Vector<Field<String>>>();
  std::vector<std::string_view> views;
  const auto word = [](std::size_t index) { return std::string(index * index, 'w') + std::to_string(index); };
  build_and_collect([&] {
    for (std::size_t index = 0; index < 200; ++index) {
      words->push_back(make_string(word(index)));
      views.push_back(words->back()->view());
    }
  });
  for (std::size_t index = 0; index < views.size(); ++index) ASSERT_EQ(views[index], word(index));
}

TEST_F(RawPointers, SpansOfVectorsAndArraysStayValid) {
  std::vector<Root<Vector<int>>> vectors;
  std::vector<Root<Array<int>>> arrays;
  std::vector<std::span<int>> spans;
  build_and_collect([&] {
    for (std::size_t length = 1; length < 100'000; length *= 3) {
      spans.emplace_back(vectors.emplace_back(make<Vector<int>>(length))->data(), length);
      spans.emplace_back(arrays.emplace_back(make_array<int>(length))->data(), length);
    }
  });
  for (const std::span<int> span : spans) span.back() = 42;
  for (const Root<Vector<int>>& vector : vectors) EXPECT_EQ(vector->back(), 42) << vector->size();
  for (const Root<Array<int>>& array : arrays) EXPECT_EQ(array->end()[-1], 42) << array->size();
}

TEST_F(RawPointers, AReferenceToAValueInAHashMapStaysValid) {
  const Root map = make<HashMap<int, int>>();
  std::vector<int*> values;
  build_and_collect([&] {
    for (int key = 0; key < 100; ++key) (*map)[key] = 0;
    for (int key = 0; key < 100; ++key) values.push_back(&map->at(key));
  });
  for (int key = 0; key < 100; ++key) *values[key] = -key;
  for (int key = 0; key < 100; ++key) ASSERT_EQ(map->at(key), -key);
}

TEST_F(RawPointers, ACLibraryMayKeepABuffer) {
  const Root box = make<Box<Array<char>>>();
  std::FILE* stream = nullptr;
  build_and_collect([&] {
    box->content = make_array<char>(16);
    stream = ::fmemopen(box->content->data(), box->content->size(), "w");
  });
  ASSERT_NE(stream, nullptr);
  std::fputs("still here", stream);
  std::fclose(stream);
  EXPECT_STREQ(box->content->data(), "still here");
}

}  // namespace
}  // namespace tenure::test
