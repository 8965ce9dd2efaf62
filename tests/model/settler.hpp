// Collects until nothing more dies. Nothing else collects meanwhile, so the shadow can say what must happen.
#pragma once

#include <atomic>
#include <deque>

#include <tenure/options.hpp>

#include "model/island.hpp"
#include "model/plan.hpp"

namespace tenure::model {

class Settler {
 public:
  explicit Settler(const Plan& plan);

  // The plan's, with a soft policy that this object controls.
  [[nodiscard]] Options heap_options() const;

  // All other threads must be at rest.
  void settle(std::deque<Island>& islands, Random& random);

 private:
  static void settle_by_full(std::deque<Island>& islands);
  void settle_by_concurrent(std::deque<Island>& islands, Random& random);

  const Plan& plan_;
  Options in_force_;  // with TENURE_OPTIONS
  std::atomic<bool> clears_soft_{false};
};

}  // namespace tenure::model
