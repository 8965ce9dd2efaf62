#pragma once

#include <cstddef>
#include <optional>
#include <string>

#include <tenure/threads.hpp>

#include "model/random.hpp"

namespace tenure::model {

// The shape of one program, and the options that it runs under.
struct Plan {
  Plan(Random& random, bool always_scopes_blocking);

  template <class Call>
  void block(Call call) const {
    std::optional<BlockingScope> scope;
    if (scopes_blocking) scope.emplace();
    call();
  }

  void poll() const {
    if (calls_safepoint) safepoint();
  }

  std::size_t threads;
  std::size_t rounds;
  std::size_t fuel = 0;         // of one thread in one round: about as many steps and allocations
  std::size_t ballast_kib = 0;  // stays alive beside the program
  bool scopes_blocking;
  bool has_root_source = false;
  bool calls_safepoint = false;  // otherwise threads also compute, spin and mask their signals
  bool requests_full = true;     // during turns, where each cuts a concurrent collection short
  bool lists_roots = false;      // old cycles through those die only in a collection that stops the world
  std::string flags;
};

}  // namespace tenure::model
