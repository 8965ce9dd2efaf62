// Checks of the library's own invariants, compiled in with the CMake option TENURE_ASSERTIONS.
#pragma once

#include "os/report.hpp"

namespace tenure::os {

#ifdef TENURE_ASSERTIONS
inline constexpr bool has_assertions = true;
#else
inline constexpr bool has_assertions = false;
#endif

}  // namespace tenure::os

// Without assertions the condition is compiled, but not evaluated.
#define TENURE_ASSERT(condition)                \
  (!::tenure::os::has_assertions || (condition) \
       ? void()                                 \
       : ::tenure::os::fatal("%s:%d: an invariant is broken: %s", __FILE_NAME__, __LINE__, #condition))
