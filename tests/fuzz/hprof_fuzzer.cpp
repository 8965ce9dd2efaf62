// Any bytes give an InputError, or a dump whose sizes add up and that every analysis gets through.
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <numeric>
#include <optional>
#include <vector>

#include "hprof/chain_description.hpp"
#include "hprof/histogram.hpp"
#include "hprof/holdings.hpp"
#include "io/input_error.hpp"
#include "leaks/retained_tree.hpp"
#include "leaks/stacks.hpp"
#include "leaks/suspects.hpp"
#include "viewer/object_view.hpp"
#include "viewer/summary.hpp"

namespace {

using namespace tenure;

void require(bool holds) {
  if (!holds) std::abort();
}

void explain_every_object(const hprof::Dump& dump, const hprof::Retention& retention) {
  std::vector<hprof::Node> nodes(dump.graph().node_count());
  std::iota(nodes.begin(), nodes.end(), 0);
  for (const hprof::Node node : nodes) {
    require(dump.find(dump.id_of(node)) == node);
    require(dump.text_of(node, 8).value_or("").size() <= 8 + 3);
  }
  for (const viewer::ObjectView& view : viewer::views_from(dump, nodes, 100, {.skip = 0, .most = 4}))
    viewer::summary_of(dump, retention, view.object);
  std::size_t held = 0;
  for (const hprof::Holding& holding : hprof::holdings_of(dump, retention, nodes)) {
    held += holding.objects.size();
    const std::optional<hprof::Chain> chain = retention.chain_to(holding.objects.front());
    require(chain && hprof::describe_chain(dump, *chain).root.id == dump.id_of(chain->root->node));
  }
  require(held == retention.in_dominator_order().size());
}

void analyse(const hprof::Dump& dump) {
  const hprof::Retention retention(dump);
  require(hprof::histogram_of(dump, retention).reachable.size == retention.reachable_size());
  explain_every_object(dump, retention);

  const leaks::Heap heap(dump, retention);
  for (const leaks::Suspect& suspect : leaks::find_suspects(heap, {.suspects = 10, .objects = 10}).ranked) {
    hprof::describe_chain(dump, suspect.chain,
                          suspect.cut ? std::optional(suspect.cut->target) : std::nullopt);
  }
  const leaks::Baseline baseline = leaks::baseline_of(heap);
  require(leaks::growth_since(heap, baseline.census).empty());
  leaks::find_suspects(heap, {.suspects = 10, .objects = 10}, nullptr, &baseline);
  leaks::growth_since(heap, {});
  leaks::thread_out_of_memory(heap);
  leaks::count_missing_stacks(heap);
  leaks::unreachable_part(heap);
  require(leaks::retained_tree(heap).retained_size == retention.reachable_size());
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  try {
    for (unsigned number = 1; number <= 2; ++number) analyse(hprof::Dump({data, size}, number));
  } catch (const io::InputError&) {
    return 0;
  }
  return 0;
}
