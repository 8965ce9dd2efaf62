// How the program's files were compiled: see detail/build_kind.h.
#pragma once

#include <atomic>

#include <tenure/detail/build_kind.h>

namespace tenure::internal {

class BuildKinds {
 public:
  [[nodiscard]] bool has(tenure_build_kind kind) const { return (kinds_.load() & 1U << kind) != 0; }
  void add(tenure_build_kind kind) { kinds_ |= 1U << kind; }

  [[nodiscard]] bool objects_move() const { return kinds_.load() == 1U << TENURE_BUILT_MOVING; }
  [[nodiscard]] bool objects_never_move() const {
    return (kinds_.load() & ~(1U << TENURE_BUILT_MOVING)) != 0;
  }
  [[nodiscard]] bool all_are_plain() const { return kinds_.load() == 1U << TENURE_BUILT_PLAIN; }

  // By a file of a moving program that was built without NDEBUG.
  void request_checks() { has_checks_ = true; }
  [[nodiscard]] bool checks_self_pointers(bool verify_heap) const {
    return objects_move() && (verify_heap || has_checks_);
  }

 private:
  std::atomic<unsigned> kinds_{0};
  std::atomic<bool> has_checks_{false};
};

// A kind is added only with the WorldLock, so it stays the same throughout a pause.
inline constinit BuildKinds build_kinds;

}  // namespace tenure::internal
