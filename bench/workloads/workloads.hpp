// Each has a twin in java/ that does the same work in the same order. Change them together.
#pragma once

#include "harness/checksum.hpp"
#include "harness/meter.hpp"

namespace bench {

Checksum run_trees(Meter& meter);
Checksum run_gcbench(Meter& meter);
Checksum run_splay(Meter& meter);
Checksum run_cache(Meter& meter);
Checksum run_graph(Meter& meter);
Checksum run_threads(Meter& meter);
Checksum run_persistent(Meter& meter);
Checksum run_scatter(Meter& meter);
Checksum run_bytes(Meter& meter);
Checksum run_queue(Meter& meter);
Checksum run_crowd(Meter& meter);
Checksum run_service(Meter& meter);
Checksum run_full(Meter& meter);

}  // namespace bench
