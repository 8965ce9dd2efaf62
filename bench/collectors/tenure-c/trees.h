#ifndef BENCH_TREES_H
#define BENCH_TREES_H

#include <stdint.h> /* NOLINT(modernize-deprecated-headers): this is C */

#ifdef __cplusplus
extern "C" {
#endif

struct TreeCounts {
  uint64_t passing_nodes;
  uint64_t kept_nodes;
};

/* Calls `read_clock` after every few microseconds of work. */
struct TreeCounts count_trees(void (*read_clock)(void)); /* NOLINT(modernize-redundant-void-arg): this is C */

#ifdef __cplusplus
}
#endif

#endif
