#include "leaks/suspects.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include <fmt/core.h>

#include "io/progress.hpp"
#include "leaks/groups.hpp"
#include "leaks/rules/rules.hpp"

namespace tenure::leaks {
namespace {

struct Rule {
  Findings (*find)(const Heap&);
  // In a partial dump, a reference to an object that is missing reads as null, and missing holders go unseen.
  bool argues_from_absence;
};

// An object that several rules find belongs to the first.
constexpr std::array specific_rules{
    Rule{class_loaders, false},          Rule{android_activities, false},
    Rule{android_services, true},        Rule{android_fragments, true},
    Rule{android_views, true},           Rule{watched_objects, false},
    Rule{android_message_queues, false}, Rule{thread_locals, true},
    Rule{weak_hash_map_pins, true},      Rule{cleaner_pins, true},
    Rule{finalizer_backlog, false},      Rule{native_buffers, false},
};

Findings run_specific_rules(const Heap& heap, const Baseline* baseline) {
  Findings findings;
  for (const Rule& rule : specific_rules) {
    if (rule.argues_from_absence && heap.dump.is_partial()) continue;
    for (Finding& finding : rule.find(heap))
      if (!finding.leaks.empty()) findings.push_back(std::move(finding));
  }
  std::ranges::move(leaked_threads(heap, baseline ? &baseline->threads : nullptr),
                    std::back_inserter(findings));
  return findings;
}

bool overlap(const Heap& heap, const Finding& large, const Finding& grown) {
  const auto holds = [&](const Finding& outer, const Finding& inner) {
    return std::ranges::any_of(outer.leaks, [&](const Leak& leak) {
      return heap.retention.dominates(leak.object, inner.leaks.front().object);
    });
  };
  return holds(large, grown) || holds(grown, large);
}

// What grew says more than what is large.
Findings general_findings(const Heap& heap, const Baseline* baseline) {
  Findings large = accumulations(heap);
  if (!baseline) return large;
  Findings grown = growth_since(heap, baseline->census);
  std::erase_if(large, [&](const Finding& finding) {
    return std::ranges::any_of(grown, [&](const Finding& other) { return overlap(heap, finding, other); });
  });
  std::ranges::move(large, std::back_inserter(grown));
  return grown;
}

std::vector<ListedObject> largest_of(const Group& group, std::size_t most) {
  std::vector<Leak> largest(std::min(group.leaks.size(), most));
  std::ranges::partial_sort_copy(group.leaks, largest, [&](const Leak& left, const Leak& right) {
    const Node example = group.example.object;
    return std::tuple(left.object == example, left.retained_size, right.object) >
           std::tuple(right.object == example, right.retained_size, left.object);
  });
  const auto& name_of = group.finding->name_of;
  std::vector<ListedObject> listed;
  listed.reserve(largest.size());
  for (const Leak& leak : largest)
    listed.push_back({leak.object, leak.retained_size, name_of ? name_of(leak.object) : ""});
  return listed;
}

Suspect suspect_of(const Heap& heap, const Group& group, std::size_t most_objects) {
  const Finding& finding = *group.finding;
  hprof::Chain chain = heap.chain_to(group.example.chain_end);
  const hprof::Root& root = *chain.root;
  std::optional<Cut> cut = choose_cut(heap, chain, finding.cut);
  const std::optional<ThreadLocalStep> thread_local_step = thread_local_on(heap, chain);
  const std::string thread_local_holder = thread_local_step ? thread_local_step->holder : "";

  Wording wording = finding.describe(group.example);
  if (root.kind == hprof::RootKind::jni_global && heap.dump.is_a(root.node, "android.os.Binder"))
    wording.reason += " Only a Binder holds it, and that lives until another process lets go of it.";
  if (root.kind == hprof::RootKind::class_value)
    wording.reason += " A ClassValue keeps it for as long as the class that it was computed for.";
  if (thread_local_step && finding.cut != CutAt::last_reference)
    wording.reason += fmt::format(" A thread keeps it until remove() is called on {}.", thread_local_holder);
  const std::string owner = cut ? owner_of_tasks(heap, *cut) : "";
  if (!owner.empty()) wording.reason += fmt::format(" The tasks were given to {}.", owner);

  const std::string subject = finding.subject.empty() ? heap.name_of(group.example.object) : finding.subject;
  const std::string place = cut && owner.empty() ? cut->reference : owner;
  const bool is_local = root.thread && !root.frame.empty();
  return {finding.rule,
          signature_of(finding.rule, subject, place),
          std::move(wording),
          group.figures.count,
          group.figures.retained_size,
          group.figures.native_size,
          finding.before,
          largest_of(group, most_objects),
          std::move(chain),
          std::move(cut),
          thread_local_holder,
          finding.stack.empty() && is_local ? heap.dump.stack_of(*root.thread) : finding.stack};
}

std::map<std::string, Figures> figures_by_signature(const Heap& heap, const std::vector<Group>& groups) {
  std::map<std::string, Figures> figures;
  for (const Group& group : groups) figures[suspect_of(heap, group, 0).signature] += group.figures;
  return figures;
}

Figures figures_for(const std::map<std::string, Figures>& all, const std::string& signature) {
  const auto entry = all.find(signature);
  return entry == all.end() ? Figures{} : entry->second;
}

std::optional<Remainder> unexplained_by(const Heap& heap, const std::vector<Group>& groups) {
  std::vector<Node> explained;
  for (const Group& group : groups) {
    if (group.figures.retained_size > heap.retention.reachable_size() / 2) return std::nullopt;
    for (const Leak& leak : group.leaks) explained.push_back(leak.object);
  }
  return unexplained_part(heap, std::move(explained));
}

}  // namespace

Baseline baseline_of(const Heap& heap) {
  return {
      census_of(heap), thread_census_of(heap),
      figures_by_signature(heap, groups_of(heap, run_specific_rules(heap, nullptr), accumulations(heap)))};
}

Suspects find_suspects(const Heap& heap, Limits limits, KnownSuspects* known, const Baseline* baseline) {
  const io::Progress progress("Looking for leaks");
  const std::vector<Group> groups =
      groups_of(heap, run_specific_rules(heap, baseline), general_findings(heap, baseline));
  const auto now = baseline ? figures_by_signature(heap, groups) : std::map<std::string, Figures>();

  Suspects suspects{.unexplained = unexplained_by(heap, groups)};
  for (const Group& group : groups) {
    const bool is_listed = suspects.ranked.size() < limits.suspects;
    if (!is_listed && !known && !baseline) {
      ++suspects.left_off;
      continue;
    }
    Suspect suspect = suspect_of(heap, group, limits.objects);
    // An object that is a leak in itself stays one, however long it has been there.
    bool is_steady = false;
    if (baseline && !suspect.before) {
      const Figures before = suspect.before.emplace(figures_for(baseline->suspects, suspect.signature));
      is_steady = group.finding->example && !has_grown(static_cast<double>(before.size()),
                                                       static_cast<double>(now.at(suspect.signature).size()));
    }
    if (known && known->match(suspect.signature)) {
      suspects.ignored.push_back(std::move(suspect));
    } else if (is_steady) {
      suspects.steady.push_back(std::move(suspect));
    } else if (is_listed) {
      suspects.ranked.push_back(std::move(suspect));
    } else {
      ++suspects.left_off;
    }
  }
  return suspects;
}

}  // namespace tenure::leaks
