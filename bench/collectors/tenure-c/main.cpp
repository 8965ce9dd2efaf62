#include <array>

#include "harness/program.hpp"
#include "trees.h"

namespace {

bench::Checksum run_trees(bench::Meter& meter) {
  static bench::StallLog& log = meter.start_watched().log();
  const TreeCounts counts = count_trees([] { log.tick(); });
  meter.stop();
  bench::Checksum checksum;
  checksum.add(counts.passing_nodes);
  checksum.add(counts.kept_nodes);
  return checksum;
}

}  // namespace

int main(int argc, char** argv) {
  static constexpr auto workloads = std::to_array<bench::Workload>({{.name = "trees", .run = run_trees}});
  return bench::run_program(argc, argv, workloads);
}
