// Tables of weak pointers that move to another array whenever they are read, perhaps to where a concurrent
// collection has done its clearing.
#include <array>
#include <utility>

#include <tenure/array.hpp>
#include <tenure/make.hpp>
#include <tenure/weak.hpp>

#include "model/kinds.hpp"

namespace tenure::model {
namespace {

// An ephemeron's value, which points back at its key.
struct Label {
  Field<Vertex> key;
  TENURE_FIELDS(key)
};

using Labelled = Ephemeron<Vertex, Label>;

Root<Vertex> read(const WeakField<Vertex>& entry) { return entry.lock(); }

Root<Vertex> read(const Labelled& entry) {
  const Root label = entry.value();
  Root key = entry.key();
  require(key == (label ? label->key.get() : nullptr), "an ephemeron lost its key or its value", 0);
  return key;
}

void write(WeakField<Vertex>& entry, const Root<Vertex>& target) { entry = target; }

void write(Labelled& entry, const Root<Vertex>& target) {
  const Root label = make<Label>(target);
  entry.set(target.get(), label.get());
}

template <class Entry>
struct Restless final : Vertex {
  Restless(Id id, std::size_t size) : Vertex(id), side_of(make_array<std::uint8_t>(size)) {
    for (Field<Array<Entry>>& side : sides) side = make_array<Entry>(size);
  }

  std::size_t degree() const override { return side_of->size(); }
  Strength strength(std::size_t) const override { return Strength::weak; }

  // A move one way, and a copy the other.
  Root<Vertex> load(std::size_t edge) override {
    Entry& from = entry(edge);
    if ((side_of->at(edge) ^= 1) == 0) {
      entry(edge) = from;
    } else {
      entry(edge) = std::move(from);
    }
    from.reset();
    return read(entry(edge));
  }
  void store(std::size_t edge, const Root<Vertex>& target) override { write(entry(edge), target); }

  Entry& entry(std::size_t edge) const { return sides[side_of->at(edge)]->at(edge); }

  Field<Array<std::uint8_t>> side_of;
  std::array<Field<Array<Entry>>, 2> sides;
  TENURE_FIELDS(side_of, sides)
};

}  // namespace

Root<Vertex> make_weak_table_vertex(Id id, std::size_t degree, Random& random) {
  if (random.one_in(2)) return make<Restless<Labelled>>(id, degree);
  return make<Restless<WeakField<Vertex>>>(id, degree);
}

}  // namespace tenure::model
