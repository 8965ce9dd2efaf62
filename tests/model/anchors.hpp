#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>

#include <tenure/pin.hpp>
#include <tenure/root_source.hpp>
#include <tenure/tagged.hpp>
#include <tenure/weak.hpp>

#include "model/vertex.hpp"

namespace tenure::model {

// The roots in native memory, as the edges of one holder. They take turns at being of each kind.
class Anchors final : public Holder {
 public:
  Anchors(Id id, bool has_root_source) : Holder(id) {
    if (!has_root_source) return;
    words_.emplace("anchors", [this](Tracer& tracer) {
      for (Row& row : rows_) {
        tracer.strong(row.word, boxed);
        tracer.weak(row.weak_word, boxed);
      }
    });
  }

  std::size_t degree() const override { return rows_.size() * kind_count(); }
  Strength strength(std::size_t edge) const override {
    return kind_of(edge) == by_weak_root || kind_of(edge) == by_weak_word ? Strength::weak : Strength::strong;
  }

  Root<Vertex> load(std::size_t edge) override {
    const Row& row = rows_[edge / kind_count()];
    require(row.pin.get() == row.pinned_at, "a pinned object moved", edge);
    switch (kind_of(edge)) {
      case by_root:
        return row.root;
      case by_pin:
        return row.pin.get();
      case by_tagged_root:
        return unbox(row.tagged_root.load());
      case by_word:
        return unbox(row.word);
      case by_weak_root:
        return row.weak_root.lock();
      default:
        return unbox(row.weak_word);
    }
  }

  void store(std::size_t edge, const Root<Vertex>& target) override {
    Row& row = rows_[edge / kind_count()];
    switch (kind_of(edge)) {
      case by_root:
        row.root = target;
        break;
      case by_pin:
        row.pin = Pin(target);
        row.pinned_at = target.get();
        break;
      case by_tagged_root:
        row.tagged_root = box(target.get());
        break;
      case by_word:
        row.word = box(target.get());
        break;
      case by_weak_root:
        row.weak_root = target;
        break;
      default:
        row.weak_word = box(target.get());
    }
  }

 private:
  // The last two need the RootSource.
  enum Kind : std::uint8_t { by_root, by_pin, by_tagged_root, by_weak_root, by_word, by_weak_word };

  std::size_t kind_count() const { return (words_ ? by_weak_word : by_weak_root) + 1; }
  Kind kind_of(std::size_t edge) const { return static_cast<Kind>(edge % kind_count()); }

  struct Row {
    Root<Vertex> root;
    Pin<Vertex> pin;
    const Vertex* pinned_at = nullptr;
    TaggedRoot<boxed> tagged_root;
    std::uint64_t word = 0;
    WeakRoot<Vertex> weak_root;
    std::uint64_t weak_word = 0;
  };

  std::array<Row, 8> rows_;
  std::optional<RootSource> words_;
};

}  // namespace tenure::model
