#include "leaks/growth.hpp"

#include <algorithm>
#include <unordered_map>

#include <fmt/core.h>

#include "graph/parallel.hpp"
#include "hprof/holdings.hpp"
#include "hprof/reference_name.hpp"
#include "io/progress.hpp"
#include "io/text.hpp"
#include "leaks/signature.hpp"
#include "leaks/structures.hpp"

namespace tenure::leaks {
namespace {

constexpr double least_growth = 1.05;
constexpr double least_gain = mebibyte / 4.0;

struct Place {
  bool is_of_shared_objects;
  Gathering figures{};
  std::vector<Node> heads{};  // the first retains the most
  std::uint64_t largest_size = 0;
  std::size_t counted_until = 0;  // in dominator order
};

// What one stretch of the dominator order has of a place.
struct Sighting {
  bool is_of_shared_objects;
  std::uint64_t own_size = 0;
  std::vector<std::uint32_t> heads{};  // their positions; some may repeat, or lie inside others
};

// A walk down the dominator tree, over the positions from `begin` to `end`.
class CensusWalk {
 public:
  CensusWalk(const Heap& heap, std::size_t begin, std::size_t end) : heap_(heap), names_(heap.dump) {
    for (const hprof::Class* type : heap.dump.classes_named(thread_local_entry))
      entry_type_ = hprof::Kind::of(type->index, hprof::Shape::instance).number;
    constexpr std::size_t lookahead = 24;
    const std::span<const Node> order = heap.retention.in_dominator_order();
    std::vector<Open> path{{graph::no_node, 0, order.size(), nullptr, false}};
    const auto step = [&](std::size_t position) {
      while (path.back().end <= position) path.pop_back();
      const Open open = visit(position, heap.retention.node_at(position), path.back());
      if (open.end == position + 1) return open.place;
      if (open.end == path.back().end && path.size() > 1) path.pop_back();  // so that a list takes no room
      path.push_back(open);
      return open.place;
    };
    // What dominates the first object decides what that is a part of.
    for (std::size_t position = 0; position < begin;) {
      if (const std::size_t after = heap.retention.end_at(position); after <= begin) {
        position = after;
      } else {
        step(position++);
      }
    }
    for (std::size_t position = begin; position < end; ++position) {
      if (position + (2 * lookahead) < end)
        heap.dump.prefetch_fields(order[position + (2 * lookahead)], order[position + lookahead]);
      if (Sighting* place = step(position)) place->own_size += heap.retention.size_at(position);
    }
  }

  std::map<std::string, Sighting> places;

 private:
  struct Open {
    Node node;
    std::size_t position;
    std::size_t end;
    Sighting* place;  // that it is a part or a member of
    bool is_part;     // and so what it holds is a member
  };

  // A thread's map is not what gathers: each ThreadLocal is like a field.
  [[nodiscard]] bool gathers(Node node) const {
    return heap_.is_container(node) && heap_.type_of(node) != entry_type_;
  }

  Open visit(std::size_t position, Node node, Open& holder) {
    const bool is_link = holder.node != graph::no_node && heap_.type_of(holder.node) == heap_.type_of(node);
    Sighting* place = holder.is_part || is_link ? holder.place : nullptr;
    if (!place && is_link)
      place = holder.place = &enter(holder.position, field_of(holder.node, graph::no_node));
    if (!place && is_shared_member(node)) {
      place = &enter(position, place_for(shared_objects, node));
    } else if (!place && gathers(node) && !is_plain_data(position, node, holder.node)) {
      place = &enter(position, field_of(node, holder.node));
    }
    return {node, position, heap_.retention.end_at(position), place, place != nullptr && gathers(node)};
  }

  [[nodiscard]] bool is_shared_member(Node node) const {
    if (!heap_.retention.is_shared(node) || heap_.is_class(node)) return false;
    const std::optional<Node> previous = heap_.retention.previous_on_chain(node);
    return previous && (gathers(*previous) || heap_.type_of(*previous) == heap_.type_of(node));
  }

  // The arrays of strings, and small ones of numbers, are most of a heap and gather nothing.
  [[nodiscard]] bool is_plain_data(std::size_t position, Node node, Node holder) const {
    constexpr std::uint64_t small = 4096;
    return heap_.dump.shape_of(node) == hprof::Shape::primitive_array &&
           (heap_.retention.size_at(position) < small ||
            (holder != graph::no_node && heap_.dump.class_of(holder).name == "java.lang.String"));
  }

  static Sighting& enter(std::size_t position, Sighting& place) {
    place.heads.push_back(static_cast<std::uint32_t>(position));
    return place;
  }

  // Its dominator, if that is known, spares a search for the holder.
  Sighting& field_of(Node head, Node dominator) {
    const bool is_held_by_it = dominator != graph::no_node && !heap_.retention.is_shared(head);
    return place_for(holder_number(head, is_held_by_it ? dominator : heap_.retention.previous_on_chain(head)),
                     head);
  }

  std::uint32_t holder_number(Node head, std::optional<Node> holder) {
    if (!holder) return names_.number_of(std::string(heap_.chain_to(head).root->frame));
    const std::optional<Node> key =
        heap_.type_of(*holder) == entry_type_ ? heap_.key_of(*holder) : std::nullopt;
    if (!key) return names_.number_of(*holder, head);
    const auto [entry, is_new] = thread_locals_.try_emplace(*key);
    if (is_new) entry->second = names_.number_of(hprof::holder_of(heap_.dump, heap_.retention, *key));
    return entry->second;
  }

  Sighting& place_for(std::uint32_t holder, Node head) {
    Sighting*& place = known_[(std::uint64_t{holder} << 32) | heap_.type_of(head)];
    if (!place) {
      const bool is_shared = holder == shared_objects;
      const std::string key = signature_of("", heap_.name_of(head), is_shared ? "" : names_[holder]);
      place = &places.try_emplace(key, Sighting{is_shared}).first->second;
    }
    return *place;
  }

  static constexpr std::uint32_t shared_objects = ~std::uint32_t{0};  // in place of a holder's number

  const Heap& heap_;
  hprof::ReferenceNames names_;
  std::optional<std::uint64_t> entry_type_;
  std::unordered_map<Node, std::uint32_t> thread_locals_;
  std::unordered_map<std::uint64_t, Sighting*> known_;  // by holder and type
};

void add_head(const Heap& heap, std::size_t position, Place& place) {
  if (position < place.counted_until) return;
  place.counted_until = heap.retention.end_at(position);
  const std::uint64_t size = heap.retention.retained_size_at(position);
  ++place.figures.count;
  place.figures.retained_size += size;
  place.heads.push_back(heap.retention.in_dominator_order()[position]);
  if (size > place.largest_size) std::swap(place.heads.front(), place.heads.back());
  place.largest_size = std::max(place.largest_size, size);
}

// One stretch for each thread and no more, since a walk that starts inside a long list first goes down it.
std::map<std::string, Place> places_in(const Heap& heap) {
  const io::Progress progress("Taking a census");
  std::vector<std::map<std::string, Sighting>> stretches(graph::thread_count());
  const auto start_of = [&](std::size_t stretch) {
    return heap.retention.in_dominator_order().size() * stretch / stretches.size();
  };
  graph::in_parallel(stretches.size(), [&](std::size_t stretch) {
    stretches[stretch] = CensusWalk(heap, start_of(stretch), start_of(stretch + 1)).places;
  });
  std::map<std::string, Place> places;
  for (const auto& sightings : stretches) {
    for (const auto& [key, sighting] : sightings) {
      Place& place = places.try_emplace(key, Place{sighting.is_of_shared_objects}).first->second;
      place.figures.own_size += sighting.own_size;
      for (const std::size_t position : sighting.heads) add_head(heap, position, place);
    }
  }
  return places;
}

struct Change {
  const Place* place;
  Gathering before;
  double gain;  // in retained size

  // Without the same collections in both dumps, this may be only a part of an outer leak.
  [[nodiscard]] bool is_certain() const { return before.count > 0 && !place->is_of_shared_objects; }
};

std::optional<Change> change_of(const Place& place, const Gathering& before) {
  const Gathering& after = place.figures;
  const bool is_by_average = before.count > 0 && !place.is_of_shared_objects;
  // What as many collections as both dumps have come to.
  const auto alike = [&](const Gathering& figures, std::uint64_t Gathering::* size) {
    const auto total = static_cast<double>(figures.*size);
    const auto common = static_cast<double>(std::min(before.count, after.count));
    return is_by_average ? total * common / static_cast<double>(figures.count) : total;
  };
  const double gain = alike(after, &Gathering::retained_size) - alike(before, &Gathering::retained_size);
  if (gain < least_gain || after.retained_size <= before.retained_size ||
      !has_grown(alike(before, &Gathering::own_size), alike(after, &Gathering::own_size)))
    return std::nullopt;
  return Change{&place, before, gain};
}

bool holds(const Heap& heap, const Change& outer, const Change& inner) {
  return &outer != &inner && heap.retention.dominates(outer.place->heads.front(), inner.place->heads.front());
}

// An outer collection gains what its members' own collections gain.
bool is_a_cause(const Heap& heap, const Change& change, const std::vector<Change>& all) {
  double gain = change.gain;
  for (const Change& inner : all) {
    if (inner.is_certain() && holds(heap, change, inner)) gain -= inner.gain;
  }
  return gain >= least_gain;
}

Leak example_of(const Heap& heap, const Place& place) {
  const Node largest = place.heads.front();
  if (place.is_of_shared_objects) return leak_of(heap, heap.first_of_its_kind(largest));
  return {largest, sample_of(heap, largest), place.largest_size};
}

Finding finding_of(const Heap& heap, const Change& change) {
  const Place& place = *change.place;
  const Leak example = example_of(heap, place);
  std::vector<Leak> leaks;
  leaks.reserve(place.heads.size());
  for (const Node head : place.heads) leaks.push_back(leak_of(heap, head));
  const Wording wording{place.is_of_shared_objects ? "Many instances of " + heap.name_of(example.object)
                                                   : structure_title(heap, example),
                        "It has gained members since the earlier dump."};
  return {.rule = "accumulation",
          .leaks = std::move(leaks),
          .describe = always(wording),
          .cut = CutAt::nearest_field,
          .example = example,
          .before = Figures{change.before.count, change.before.retained_size}};
}

}  // namespace

bool has_grown(double before, double after) { return after > before * least_growth; }

Census census_of(const Heap& heap) {
  Census census;
  for (const auto& [key, place] : places_in(heap)) census[key] = place.figures;
  return census;
}

Findings growth_since(const Heap& heap, const Census& earlier) {
  const std::map<std::string, Place> places = places_in(heap);
  std::vector<Change> changes;
  for (const auto& [key, place] : places) {
    const auto before = earlier.find(key);
    const auto change = change_of(place, before == earlier.end() ? Gathering{} : before->second);
    if (!change) continue;
    // A class loader's list of classes dominates statics that have nothing in common.
    const Node sample = example_of(heap, place).chain_end;
    if (!heap.is_class(sample) && is_worth_reporting(heap, static_cast<std::uint64_t>(change->gain), sample))
      changes.push_back(*change);
  }
  std::vector<Change> causes;
  std::ranges::copy_if(changes, std::back_inserter(causes),
                       [&](const Change& change) { return is_a_cause(heap, change, changes); });

  Findings findings;
  for (const Change& cause : causes) {
    const auto holds_it = [&](const Change& outer) { return holds(heap, outer, cause); };
    if (cause.is_certain() || std::ranges::none_of(causes, holds_it))
      findings.push_back(finding_of(heap, cause));
  }
  return findings;
}

}  // namespace tenure::leaks
