// Runs concurrent collections in the middle of a script, without changing its output.
//
// HotSpot collected only at `gc` and `pressure`. So between those, the objects whose death a script could
// notice are spared. The others may die at any time, and depend on the barriers if they must not.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <random>
#include <vector>

#include <tenure/options.hpp>
#include <tenure/root_source.hpp>
#include <tenure/weak.hpp>

#include "oracle/objects.hpp"

namespace oracle {

class Interference {
 public:
  static tenure::Options adjust(tenure::Options options);

  explicit Interference(std::uint32_t seed);

  // Perhaps takes the concurrent collection a little further.
  void between_steps();

  // For a referent, a finalizable object or the object of an action.
  void spare(const Value& value);
  // From a finalizer: spares all that the object keeps, since a script notices when that goes too.
  void spare_all_from(const Value& object);

  // Each has the effect of one full collection, and awaits its cleanup.
  void collect();
  void collect_clearing_soft();

 private:
  template <class Collection>
  void without_sparing(Collection collection);

  std::minstd_rand random_;
  // Or the collector might take a slow replay for an idle program, and pause in the middle of a `gc`.
  tenure::RootSource no_unasked_pauses_{"none", [](tenure::Tracer&) {}};
  tenure::Root<void> ballast_;
  std::map<int, tenure::WeakRoot<void>> noticeable_;  // by ID
  std::vector<tenure::Root<void>> spared_;
};

}  // namespace oracle
