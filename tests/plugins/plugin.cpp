#include "plugin.hpp"

#include <optional>
#include <string_view>
#include <vector>

#include <tenure/tenure.h>
#include <tenure/tenure.hpp>

namespace tenure::test {

// These have external linkage, so every copy of the plug-in exports the same names.
struct Counted {
  explicit Counted(std::atomic<int>* counter) : deaths(counter) {}
  ~Counted() { ++*deaths; }

  std::atomic<int>* deaths;
};

struct Record {
  Field<int> number;
  Field<Array<int>> numbers;
  Field<Counted> counted;

  void trace(Tracer& tracer) {
    tracer(number);
    tracer(numbers);
    tracer(counted);
  }
};

namespace {

std::optional<Heap> heap;
std::vector<Root<Record>> records;

void store(int value, std::atomic<int>* deaths) {
  thread_local Root<Counted> of_thread;
  of_thread = make<Counted>(deaths);
  make<Counted>(deaths);
  const Root record = make<Record>();
  record->number = make<int>(value);
  record->numbers = make_array<int>(100);
  record->numbers->fill(value);
  record->counted = make<Counted>(deaths);
  records.assign(1, record);
}

int load() {
  for (const auto collection : {collect_young, collect}) {
    collection();
    for (int count = 0; count < 2000; ++count) make_array<int>(100)->fill(-2);
  }
  await_cleanup();
  const Root record = records.at(0);
  return record && record->numbers->at(99) == *record->number ? *record->number : -1;
}

bool reports_errors() {
  return !tenure_start("-Xbad") && std::string_view(tenure_error()).find("-Xbad") != std::string_view::npos;
}

constexpr Plugin functions{
    .open_heap = [] { heap.emplace(Options::parse("-Xmx16m -XX:ParallelGCThreads=2 -XX:+VerifyHeap")); },
    .close_heap = [] { heap.reset(); },
    .store = store,
    .load = load,
    .reports_errors = reports_errors};

}  // namespace

const Plugin* plugin() { return &functions; }

}  // namespace tenure::test
