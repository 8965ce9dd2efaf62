// Threads and executors that are started again and again, and never stopped. They take little of the heap, so
// they count by their number. A pool's threads are one executor, however many they are.
#pragma once

#include <map>
#include <string>

#include "leaks/finding.hpp"

namespace tenure::leaks {

// Of like threads and like executors, under names that hold from one dump to the next.
using ThreadCensus = std::map<std::string, Figures>;

ThreadCensus thread_census_of(const Heap& heap);

// With the census of an earlier dump, fewer are enough if they have multiplied since.
Findings leaked_threads(const Heap& heap, const ThreadCensus* earlier);

}  // namespace tenure::leaks
