/* An operation, written once with Tenure and once with the standard library. Each of the two sets up what it
 * needs, and then does as many rounds as next_batch() asks for. */
#ifndef BENCH_EVERYDAY_OPERATION_H
#define BENCH_EVERYDAY_OPERATION_H

/* NOLINTBEGIN(modernize-*, readability-identifier-naming): this is C */
#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

struct operation {
  const char* name;
  void (*tenure)(void);
  void (*twin)(void);
};

/* Zero once the time is up. The first call starts the clock. A round does the operation `times` times. */
size_t next_batch(size_t times);

/* Ends with one that has no name. */
extern const struct operation c_operations[];

#ifdef __cplusplus
}
#endif
/* NOLINTEND(modernize-*, readability-identifier-naming) */

#endif
