// Which places in the program make objects that last.
//
// Nothing moves, so a survivor among short-lived objects splits their memory for as long as it lives. The
// objects of a *lasting* site therefore fill other holes. They are as young as any, but they lie side by
// side, and the rest of Eden comes back whole and stays in the cache.
//
// The objects that take the slow path of allocation are a sample by size. Each that survives its first
// collection raises its site's score, and each that dies lowers it.
#pragma once

#include <algorithm>
#include <cstdint>

#include "heap/object.hpp"
#include "os/mapped_vector.hpp"

namespace tenure::internal {

TENURE_INLINE bool is_lasting(const tenure_site& site) { return site.bar != 0; }

class SiteSamples {
 public:
  // With the space's mutex.
  void add(tenure_site& site, const Object* object) { samples_.push_back({&site, object}); }

  // In each pause that collects, before anything is freed. Lasting sites pay for a call, so there are none
  // while `is_worth_it` is false: when most survives anyway, say.
  template <class HasSurvived>
  void judge(bool is_worth_it, HasSurvived has_survived) {
    for (const auto [site, object] : samples_)
      site->score += is_worth_it && has_survived(object) ? 1 : -death_weight;
    // Only now, since the last objects of any site are likely to be alive.
    for (const auto [site, object] : samples_) {
      site->score = std::clamp<std::int64_t>(site->score, 0, top_score);
      if (site->score == 0 || site->score == top_score)
        store_relaxed(site->bar, site->score == 0 ? 0 : UINT64_MAX);
    }
    forget();
  }

  void forget() { samples_.reset(); }

 private:
  // So a site lasts if three quarters of its objects do.
  static constexpr std::int64_t death_weight = 3;
  static constexpr std::int64_t top_score = 16;

  struct Sample {
    tenure_site* site;
    const Object* object;
  };

  os::MappedVector<Sample> samples_;
};

}  // namespace tenure::internal
