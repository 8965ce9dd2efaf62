#pragma once

#include <cstddef>
#include <optional>
#include <random>
#include <utility>
#include <vector>

#include "hprof/format.hpp"

namespace tenure::hprof {

// A flat hash table. The hash has a random seed, so no file can choose ids that collide.
template <class Value>
class IdMap {
 public:
  [[nodiscard]] const Value* find(Id id) const {
    const Slot& slot = slots_[slot_for(id)];
    return slot.value ? &*slot.value : nullptr;
  }

  // Only a new id moves the values.
  Value& operator[](Id id) {
    if (Slot& slot = slots_[slot_for(id)]; slot.value) return *slot.value;
    if (2 * count_ >= slots_.size()) grow();
    Slot& slot = slots_[slot_for(id)];
    ++count_;
    slot.id = id;
    return slot.value.emplace(Value{});
  }

  // In no order.
  [[nodiscard]] std::vector<Id> ids() const {
    std::vector<Id> ids;
    ids.reserve(count_);
    for (const Slot& slot : slots_) {
      if (slot.value) ids.push_back(slot.id);
    }
    return ids;
  }

 private:
  struct Slot {
    Id id = 0;
    std::optional<Value> value;
  };

  static Id process_seed() {
    static const Id seed = [] {
      std::random_device device;
      return std::uniform_int_distribution<Id>()(device);
    }();
    return seed;
  }

  [[nodiscard]] std::size_t home_of(Id id) const {
    constexpr Id golden_ratio = 0x9e3779b97f4a7c15;
    Id hash = (id ^ seed_) * golden_ratio;
    hash = (hash ^ (hash >> 32)) * golden_ratio;
    return hash >> (64 - index_bits_);
  }

  [[nodiscard]] std::size_t slot_for(Id id) const {
    std::size_t index = home_of(id);
    while (slots_[index].value && slots_[index].id != id) index = (index + 1) & (slots_.size() - 1);
    return index;
  }

  void grow() {
    for (Slot& slot : std::exchange(slots_, std::vector<Slot>(std::size_t{1} << ++index_bits_))) {
      if (slot.value) slots_[slot_for(slot.id)] = std::move(slot);
    }
  }

  Id seed_ = process_seed();
  unsigned index_bits_ = 4;
  std::vector<Slot> slots_ = std::vector<Slot>(std::size_t{1} << index_bits_);
  std::size_t count_ = 0;
};

}  // namespace tenure::hprof
