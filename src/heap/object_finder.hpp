// Finds the object at any address, for as long as a collection traces.
//
// No map has the new objects, and the trace rewrites the map of survivors. So the finder keeps its own map of
// the young ones. It starts with the survivors, and adds new objects as it walks the holes that it is asked
// about, each only once.
#pragma once

#include <array>
#include <mutex>
#include <span>

#include "heap/space.hpp"

namespace tenure::internal {

class ObjectFinder {
 public:
  explicit ObjectFinder(Space& space) : space_(space) {}

  // The regions include all that are young.
  void begin(std::span<const RegionIndex> regions);
  void end(std::span<const RegionIndex> regions);

  // After begin(), for objects that no other map has.
  void learn(const ExtentMap& objects, RegionIndex region) {
    space_.regions.state(region).has_known_young = true;
    space_.known_young.add_all(objects, space_.regions.span_of(region));
  }

  // Any worker may call these, provided that nothing has been copied.

  // Null unless `address`, which may be any word, is in an object that is not doomed.
  Object* containing(Address address);

  // Whether a Field could hold this.
  bool is_name(Address target) {
    const Object* const object = containing(target);
    return object != nullptr && may_name(object, target);
  }
  static bool may_name(const Object* object, Address target) {
    return target == address_of(object->payload()) ||
           (object->header().is_anchored() && target > object->start());
  }

  // Call visit(object) for each in a shared region, dead or alive.
  template <class Visit>
  void for_each_in(Span region, Visit visit) {
    find_all_young(region);
    known().for_each_starting(region, visit);
  }
  template <class Visit>
  void for_each_young_in(Span region, Visit visit) {
    find_all_young(region);
    space_.known_young.for_each_starting(region, visit);
  }

 private:
  [[nodiscard]] ExtentUnion known() const { return {space_.old, space_.known_young}; }
  void find_all_young(Span region);
  Object* find_young(Address address);

  Space& space_;
  std::array<std::mutex, 16> region_mutexes_;
};

}  // namespace tenure::internal
