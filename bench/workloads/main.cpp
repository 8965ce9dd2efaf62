#include <array>

#include "harness/program.hpp"
#include "workloads/workloads.hpp"

int main(int argc, char** argv) {
  static constexpr auto workloads = std::to_array<bench::Workload>({
      {.name = "trees", .run = bench::run_trees, .scales = true},
      {.name = "gcbench", .run = bench::run_gcbench, .scales = true},
      {.name = "splay", .run = bench::run_splay, .scales = true},
      {.name = "cache", .run = bench::run_cache, .scales = true},
      {.name = "graph", .run = bench::run_graph, .scales = true},
      {.name = "threads", .run = bench::run_threads, .scales = true},
      {.name = "persistent", .run = bench::run_persistent},
      {.name = "scatter", .run = bench::run_scatter},
      {.name = "bytes", .run = bench::run_bytes},
      {.name = "queue", .run = bench::run_queue},
      {.name = "crowd", .run = bench::run_crowd},
      {.name = "service", .run = bench::run_service},
#ifdef BENCH_CAN_COLLECT
      {.name = "full", .run = bench::run_full},
#endif
  });
  return bench::run_program(argc, argv, workloads);
}
