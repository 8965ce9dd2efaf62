// Where much of the heap gathers: in a collection, a linked structure or a ThreadLocal, or in many instances
// of a class.
//
// An object is heavy if it retains a large part of the heap. Whatever dominates a heavy object is heavy too,
// so the interesting ones are those where the weight spreads out: their light children together are heavy.
#include <algorithm>
#include <map>

#include <fmt/core.h>

#include "hprof/holdings.hpp"
#include "io/text.hpp"
#include "leaks/rules/rules.hpp"
#include "leaks/rules/weak_tables.hpp"
#include "leaks/structures.hpp"

namespace tenure::leaks {
namespace {

// The smaller the size, the larger the share of the heap that it has to be.
std::uint64_t heavy_size(std::uint64_t heap_size) {
  const auto at_least = [&](std::uint64_t size, std::uint64_t percent) {
    return std::max(size, heap_size / 100 * percent);
  };
  return std::min({at_least(mebibyte, 30), at_least(4 * mebibyte, 20), at_least(16 * mebibyte, 10)});
}

class AccumulationSearch {
 public:
  // The part of a partial dump that is known to be reachable may be tiny, and anything a large share of it.
  explicit AccumulationSearch(const Heap& heap)
      : heap_(heap),
        retention_(heap.retention),
        heap_size_(heap.dump.is_partial() ? heap.total_size() : retention_.reachable_size()),
        heavy_(heavy_size(heap_size_)) {}

  Findings run() && {
    consider_thread_locals();
    for (const Node point : spreading_points()) {
      if (is_inside_reported(point) || heap_.is_root_holder(point)) continue;
      if (is_structure(point))
        consider_structure(point);
      else
        consider_instances(point);
    }
    consider_instances(std::nullopt);
    return std::move(findings_);
  }

 private:
  // Outermost first. Fewer than twenty: each is a heavy leaf, or outweighs every child by a heavy amount.
  [[nodiscard]] std::vector<Node> spreading_points() const {
    const std::span<const Node> nodes = retention_.in_dominator_order();
    std::vector<Node> points;
    for (std::size_t position = 0; position < nodes.size();) {
      const Node node = nodes[position];
      const std::uint64_t size = retention_.retained_size_at(position);
      if (size < heavy_) {
        position = retention_.end_at(position);
        continue;
      }
      // A holder that passes nearly all its weight on to this child has no other heavy one, so it came last.
      if (!points.empty() && points.back() == retention_.dominator(node) &&
          retention_.retained_size(points.back()) - size < heavy_)
        points.pop_back();
      points.push_back(node);
      ++position;
    }
    return points;
  }

  [[nodiscard]] bool is_inside_reported(Node point) const {
    return std::ranges::any_of(structures_,
                               [&](Node structure) { return retention_.dominates(structure, point); });
  }

  // The previous link, if `node` is one in a list or tree whose pattern has a few classes at most.
  [[nodiscard]] std::optional<Node> previous_link(Node node) const {
    std::optional<Node> above = retention_.dominator(node);
    for (int distance = 1; above && distance <= 4; ++distance, above = retention_.dominator(*above))
      if (heap_.type_of(*above) == heap_.type_of(node)) return above;
    return std::nullopt;
  }

  [[nodiscard]] bool is_structure(Node point) const {
    const auto is_alike = [&](Node held) {
      return heap_.type_of(held) == heap_.type_of(point) && retention_.dominator(held) == point;
    };
    return heap_.is_container(point) || previous_link(point) ||
           std::ranges::any_of(heap_.dump.graph().successors(point), is_alike);
  }

  // From an array to its collection, and from the middle of a list to its head.
  [[nodiscard]] Node whole_structure(Node part) const {
    while (true) {
      const auto holder = retention_.dominator(part);
      if (holder && heap_.is_container(*holder)) {
        part = *holder;
      } else if (const auto link = heap_.is_container(part) ? std::nullopt : previous_link(part)) {
        part = *link;
      } else {
        return part;
      }
    }
  }

  // One object, or a few of a library's such as idle compilers, and not heavy without the largest. What that
  // one gathers is found inside it.
  [[nodiscard]] bool is_small_pool(const Leak& structure) const {
    if (structure.chain_end == structure.object || heap_.is_container(structure.chain_end)) return false;
    const std::uint64_t largest = retention_.retained_size(structure.chain_end);
    const std::uint64_t most_others = heap_.is_application(structure.chain_end) ? 1 : 3;
    return structure.retained_size - largest < std::min(most_others * largest, heavy_);
  }

  // A thread's map holds every ThreadLocal's value, and each thread may hold just a share of a leak. So the
  // values are added up by the field that holds their ThreadLocal.
  void consider_thread_locals() {
    std::map<Node, std::vector<Leak>> values;  // by key
    std::vector<Node> keys;
    for (const Node entry : heap_.live_instances_of(thread_local_entry)) {
      const auto key = heap_.key_of(entry);
      const auto value = value_held_only_by(heap_, entry, thread_local_entry);
      if (!key || !value) continue;
      if (!values.contains(*key)) keys.push_back(*key);
      values[*key].push_back(leak_of(heap_, *value));
    }
    for (const hprof::Holding& holding : hprof::holdings_of(heap_.dump, retention_, keys)) {
      std::vector<Leak> leaks;
      for (const Node key : holding.objects) std::ranges::copy(values[key], std::back_inserter(leaks));
      if (total_size(leaks) >= heavy_) report_thread_local(holding.holder, std::move(leaks));
    }
  }

  void report_thread_local(const std::string& holder, std::vector<Leak> values) {
    const std::uint64_t size = total_size(values);
    Leak example = std::ranges::max(values, {}, &Leak::retained_size);
    example.chain_end = sample_of(heap_, core_of(example.object));
    if (!is_worth_reporting(heap_, size, example.chain_end)) return;
    for (const Leak& value : values) structures_.push_back(value.object);
    std::ranges::copy(values, std::back_inserter(thread_local_values_));
    const Wording wording{
        fmt::format("ThreadLocal {} accumulates {}", holder, heap_.name_of(example.chain_end)),
        fmt::format("Its values retain {}% of the heap.", percent(size))};
    report(std::move(values), example, wording, CutAt::thread_local_value);
  }

  // From an object that only wraps a collection, to that collection.
  [[nodiscard]] Node core_of(Node value) const {
    const auto is_core = [&](Node held) {
      return heap_.is_container(held) && heap_.dump.shape_of(held) != hprof::Shape::primitive_array &&
             retention_.dominates(value, held) &&
             2 * retention_.retained_size(held) > retention_.retained_size(value);
    };
    const std::span<const Node> held = heap_.dump.graph().successors(value);
    const auto core = heap_.is_container(value) ? held.end() : std::ranges::find_if(held, is_core);
    return core == held.end() ? value : *core;
  }

  // Whether the weight of threads, or of their maps, is in values that have been reported.
  [[nodiscard]] bool is_mostly_thread_locals(const std::vector<Leak>& holders) const {
    if (thread_local_values_.empty()) return false;
    std::vector<Node> all;
    for (const auto* leaks : {&holders, &thread_local_values_})
      std::ranges::transform(*leaks, std::back_inserter(all), &Leak::object);
    std::uint64_t together = 0;
    for (const Node node : heap_.outermost(std::move(all))) together += retention_.retained_size(node);
    return 2 * (together - total_size(thread_local_values_)) < total_size(holders);
  }

  void consider_structure(Node point) {
    const Node structure = whole_structure(point);
    const Leak leak{structure, sample_of(heap_, structure), retention_.retained_size(structure)};
    // A class loader's list of classes dominates statics that have nothing in common.
    if (heap_.is_class(leak.chain_end)) return;
    if (is_small_pool(leak) || is_mostly_thread_locals({leak}) ||
        !is_worth_reporting(heap_, leak.retained_size, leak.chain_end))
      return;

    structures_.push_back(structure);
    report({leak}, leak,
           {structure_title(heap_, leak),
            fmt::format("It retains {}% of the heap.", percent(leak.retained_size))});
  }

  // Tenure's Roots count as roots, however many classes the dump spreads them over.
  [[nodiscard]] std::vector<Node> light_children(std::optional<Node> holder) const {
    std::vector<Node> children = retention_.dominated_by(holder);
    for (std::size_t index = 0, direct = children.size(); index < direct; ++index)
      if (heap_.is_root_holder(children[index]))
        std::ranges::copy(retention_.dominated_by(children[index]), std::back_inserter(children));
    std::erase_if(children, [&](Node node) {
      return retention_.retained_size(node) >= heavy_ || heap_.is_root_holder(node);
    });
    return children;
  }

  void consider_instances(std::optional<Node> holder) {
    const std::vector<Node> children = light_children(holder);
    std::map<std::uint64_t, std::uint64_t> sizes;  // by type
    for (const Node node : children) sizes[heap_.type_of(node)] += retention_.retained_size(node);

    for (const auto& [type, size] : sizes) {
      if (size < heavy_) continue;
      std::vector<Leak> instances;
      for (const Node node : children)
        if (heap_.type_of(node) == type) instances.push_back(leak_of(heap_, node));
      const Node typical = typical_of(instances, size);
      if (is_mostly_thread_locals(instances) || !is_worth_reporting(heap_, size, typical)) continue;
      const Wording wording{"Many instances of " + heap_.name_of(typical),
                            fmt::format("Together, {} of them retain {}% of the heap.",
                                        io::readable_count(instances.size()), percent(size))};
      report(std::move(instances), leak_of(heap_, typical), wording);
    }
  }

  // The one that holds the middle byte, or the first of the list that it is in.
  [[nodiscard]] Node typical_of(const std::vector<Leak>& instances, std::uint64_t size) const {
    auto middle = instances.begin();
    for (std::uint64_t sum = middle->retained_size; sum < size / 2; sum += middle->retained_size) ++middle;
    return heap_.first_of_its_kind(middle->object);
  }

  [[nodiscard]] std::uint64_t percent(std::uint64_t size) const { return size * 100 / heap_size_; }

  void report(std::vector<Leak> leaks, const Leak& example, Wording wording,
              CutAt cut = CutAt::nearest_field) {
    findings_.push_back({"accumulation", std::move(leaks), always(std::move(wording)), cut, example});
  }

  const Heap& heap_;
  const hprof::Retention& retention_;
  std::uint64_t heap_size_;
  std::uint64_t heavy_;
  std::vector<Node> structures_;
  std::vector<Leak> thread_local_values_;
  Findings findings_;
};

}  // namespace

Findings accumulations(const Heap& heap) { return AccumulationSearch(heap).run(); }

}  // namespace tenure::leaks
