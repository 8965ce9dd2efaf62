// A Space with no collector and no threads.
#pragma once

#include <mutex>
#include <utility>
#include <vector>

#include <gtest/gtest.h>

#include "heap/space.hpp"

namespace tenure::internal {

using Offsets = std::vector<std::pair<std::size_t, std::size_t>>;

class SpaceFixture : public testing::Test {
 protected:
  std::pair<std::size_t, std::size_t> offsets_of(Span span) const {
    return {span.begin - base, span.end - base};
  }

  std::size_t take(std::size_t count) { return number(space.regions.take(count)); }

  Space space{resolve(Options::parse("-Xmx8m"), "", {.cpus = 1})};
  const Address base = space.regions.reservation().begin;
  const std::lock_guard<os::CheckedMutex> lock{space.mutex};
};

}  // namespace tenure::internal
