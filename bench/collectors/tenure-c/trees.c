/* `trees` of workloads/trees.cpp as a C program would have it: stack words own, so there are no handles. */
#include "trees.h"

#include <stdio.h>
#include <stdlib.h>

#include <tenure/tenure.h>

static const unsigned depth_step = 4;
static const unsigned max_depth = 20;
static const unsigned tick_depth = 10;     /* as in workloads/tree_ticks.hpp */
static const int out_of_memory_status = 3; /* as in harness/program.cpp */

struct Node {
  struct Node* left;
  struct Node* right;
};

static tenure_type* node_type;
static void (*tick)(void);

static void* checked(void* result) {
  if (result != NULL) return result;
  fputs(tenure_error(), stderr);
  exit(out_of_memory_status);
}

static inline struct Node* join(struct Node* left, struct Node* right) {
  struct Node* const node = checked(tenure_new(node_type));
  TENURE_STORE(node->left, left);
  TENURE_STORE(node->right, right);
  return node;
}

static struct Node* build(unsigned depth) {
  if (depth == 0) return checked(tenure_new(node_type));
  struct Node* const left = build(depth - 1);
  return join(left, build(depth - 1));
}

static uint64_t count(const struct Node* node) {
  return node->left != NULL ? 1 + count(node->left) + count(node->right) : 1;
}

static struct Node* build_watched(unsigned depth) {
  if (depth == tick_depth) tick();
  if (depth <= tick_depth) return build(depth);
  struct Node* const left = build_watched(depth - 1);
  return join(left, build_watched(depth - 1));
}

static uint64_t count_watched(const struct Node* node, unsigned depth) {
  if (depth == tick_depth) tick();
  if (depth <= tick_depth) return count(node);
  return 1 + count_watched(node->left, depth - 1) + count_watched(node->right, depth - 1);
}

struct TreeCounts count_trees(void (*read_clock)(void)) {
  tick = read_clock;
  node_type = checked(tenure_type_new(&(tenure_type_description){
      .name = "Node",
      .size = sizeof(struct Node),
      TENURE_SLOTS({TENURE_MEMBER(struct Node, left)}, {TENURE_MEMBER(struct Node, right)})}));

  const struct Node* const kept = build_watched(max_depth);
  uint64_t passing_nodes = 0;
  for (unsigned depth = depth_step; depth <= max_depth; depth += depth_step) {
    const size_t period = depth < tick_depth ? (size_t)1 << (tick_depth - depth) : 1;
    for (size_t index = 0; index < (size_t)1 << (24 - depth); ++index) {
      passing_nodes += count_watched(build_watched(depth), depth);
      if ((index & (period - 1)) == 0) tick();
    }
  }
  tenure_type_release(node_type);
  return (struct TreeCounts){.passing_nodes = passing_nodes, .kept_nodes = count_watched(kept, max_depth)};
}
