// The same random edits on a Vector or a Deque, and on a std::vector<int>.
#include <algorithm>
#include <forward_list>
#include <functional>
#include <string>
#include <vector>

#include "containers/fixtures.hpp"

namespace tenure::container_tests {
namespace {

// `source(n)` gives what the element that stands for n is constructed from, and `value_of` reads n back.
template <class Sequence>
void compare_with_std_vector(auto source, auto value_of) {
  const Heap heap(Options::parse("-Xmx16m -XX:+VerifyHeap -XX:StressInterval=7"));
  Dice dice;
  const Root sequence = make<Sequence>();
  std::vector<int> model;
  for (int step = 0; step < 1500; ++step) {
    const int at = dice.below(4) == 0 ? 0 : dice.below(model.size() + 1);
    const int span = std::min(dice.below(6), static_cast<int>(model.size()) - at);
    const std::vector<int> batch(dice.below(5), step);
    switch (dice.below(7)) {
      case 0:
        sequence->push_back(source(step));
        model.push_back(step);
        break;
      case 1:
        sequence->emplace(sequence->begin() + at, source(step));
        model.insert(model.begin() + at, step);
        break;
      case 2:
        sequence->insert_range(sequence->begin() + at, std::forward_list(batch.size(), source(step)));
        model.insert(model.begin() + at, batch.begin(), batch.end());
        break;
      case 3:
        sequence->erase(sequence->begin() + at, sequence->begin() + at + span);
        model.erase(model.begin() + at, model.begin() + at + span);
        break;
      case 4:
        sequence->resize(model.size() - span + batch.size(), source(step));
        model.resize(model.size() - span + batch.size(), step);
        break;
      case 5:
        sequence->shrink_to_fit();
        break;
      default:
        sequence->assign(*sequence);
    }
    ASSERT_TRUE(std::ranges::equal(*sequence, model, {}, value_of)) << "at step " << step;
  }
}

struct Labelled {
  Labelled(const Root<Item>& item) : item(item), label(long_text(item->value)) {}
  ~Labelled() { label.clear(); }  // so it has no move constructor
  Labelled(const Labelled&) = default;
  Labelled& operator=(const Labelled&) = default;

  [[nodiscard]] int value() const { return label == long_text(item->value) ? item->value : -1; }

  Field<Item> item;
  std::string label;
  TENURE_FIELDS(item)
};

int value_behind(const Field<Item>& field) { return field->value; }

TEST(RandomVectorTest, OfPlainData) {
  compare_with_std_vector<Vector<int>>(std::identity(), std::identity());
}
TEST(RandomVectorTest, OfFields) { compare_with_std_vector<Vector<Field<Item>>>(item, value_behind); }
TEST(RandomDequeTest, OfFields) { compare_with_std_vector<Deque<Field<Item>>>(item, value_behind); }

TEST(RandomVectorTest, OfAClassWithAFieldAndADestructor) {
  compare_with_std_vector<Vector<Labelled>>(item, &Labelled::value);
}

TEST(RandomDequeTest, OfAClassWithAFieldAndADestructor) {
  compare_with_std_vector<Deque<Labelled>>(item, &Labelled::value);
}

}  // namespace
}  // namespace tenure::container_tests
