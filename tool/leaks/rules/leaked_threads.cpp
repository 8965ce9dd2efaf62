#include "leaks/rules/leaked_threads.hpp"

#include <algorithm>
#include <cctype>
#include <map>
#include <unordered_map>

#include <fmt/core.h>

#include "hprof/chain_description.hpp"
#include "hprof/stable_name.hpp"
#include "io/text.hpp"
#include "leaks/rules/selection.hpp"

namespace tenure::leaks {
namespace {

struct TooMany {
  std::size_t in_all;
  std::size_t since_earlier;
};

constexpr TooMany too_many_threads{300, 50};
constexpr TooMany too_many_executors{100, 20};

constexpr std::string_view thread_class = "java.lang.Thread";
constexpr std::string_view executor_class = "java.util.concurrent.ThreadPoolExecutor";
constexpr std::string_view worker_class = "java.util.concurrent.ThreadPoolExecutor$Worker";

// "pool-12-thread-3" becomes "pool-N-thread-N".
std::string name_pattern(const Heap& heap, Node thread) {
  std::string pattern;
  for (const char character : hprof::thread_name(heap.dump, thread)) {
    const bool is_digit = std::isdigit(static_cast<unsigned char>(character)) != 0;
    if (!is_digit || !pattern.ends_with('N')) pattern += is_digit ? 'N' : character;
  }
  return pattern;
}

// Empty if each has a name of its own.
std::string common_name(const Heap& heap, const std::vector<Leak>& threads) {
  std::map<std::string, std::size_t> counts;
  for (const Leak& thread : threads) ++counts[name_pattern(heap, thread.object)];
  const auto commonest = std::ranges::max_element(counts, {}, [](const auto& entry) { return entry.second; });
  return commonest->second > threads.size() / 2 ? commonest->first : "";
}

// What a thread runs. From JDK 19 that is in its holder.
Node task_of(const Heap& heap, Node thread) {
  const std::optional<Node> holder = heap.dump.object_field(thread, "holder", thread_class);
  return (holder ? heap.dump.object_field(*holder, "task")
                 : heap.dump.object_field(thread, "target", thread_class))
      .value_or(thread);
}

bool is_thread_pool(const Heap& heap, Node node) {
  const hprof::Class* type = &heap.dump.class_of(node);
  while (type && type->name.find("ThreadPool") == std::string::npos) type = type->super;
  return type != nullptr;
}

class ThreadSurvey {
 public:
  explicit ThreadSurvey(const Heap& heap) : heap_(heap) {
    for (const Node worker : heap.live_instances_of(worker_class)) {
      if (const auto thread = heap.dump.object_field(worker, "thread", worker_class))
        workers_[*thread] = worker;
    }
    for (const hprof::Root& root : heap.dump.roots()) {
      if (root.kind == hprof::RootKind::thread && !heap.dump.is_a(root.node, "java.lang.BaseVirtualThread"))
        add(root.node);
    }
    group_executors();
  }

  [[nodiscard]] ThreadCensus census() const {
    ThreadCensus census;
    for (const auto* groups : {&loose_threads_, &executors_}) {
      for (const auto& [alike, members] : *groups)
        census[key_of(alike)] += {members.size(), total_size(members)};
    }
    return census;
  }

  [[nodiscard]] Findings findings(const ThreadCensus* earlier) const {
    Findings findings;
    const auto consider = [&](const Alike& alike, std::size_t count, TooMany limit, auto make_finding) {
      const std::optional<Figures> before =
          earlier ? std::optional(figures_in(*earlier, alike)) : std::nullopt;
      const bool has_multiplied = before && count >= before->count + limit.since_earlier;
      if (!has_multiplied && count < limit.in_all) return;
      findings.push_back(make_finding());
      if (has_multiplied) findings.back().before = before;
    };
    for (const auto& group : loose_threads_)
      consider(group.first, group.second.size(), too_many_threads,
               [&] { return threads_finding(group.second); });
    for (const auto& group : executors_) {
      const std::string& name = group.first.second;
      // A large server has dozens of pools for as many purposes.
      consider(group.first, group.second.size(), name == any_name ? too_many_threads : too_many_executors,
               [&] { return executors_finding(group.second, name); });
    }
    return findings;
  }

 private:
  using Alike = std::pair<const hprof::Class*, std::string>;  // a class, and a name

  static constexpr std::string_view any_name = "*";

  static std::string key_of(const Alike& alike) {
    return hprof::stable_name(alike.first->name) + " " + alike.second;
  }

  static Figures figures_in(const ThreadCensus& census, const Alike& alike) {
    const auto entry = census.find(key_of(alike));
    return entry == census.end() ? Figures{} : entry->second;
  }

  // Those that are named after what each one serves, such as a client, are alike in that.
  void group_executors() {
    std::map<Alike, std::vector<Leak>> by_name;
    for (auto [executor, pool] : pools_) {
      if (executor != pool.chain_end) pool.retained_size += heap_.retention.retained_size(executor);
      by_name[{&heap_.dump.class_of(executor), name_pattern(heap_, pool.chain_end)}].push_back(pool);
    }
    for (const auto& [alike, pools] : by_name) {
      const Alike group = pools.size() > 1 ? alike : Alike(alike.first, any_name);
      std::ranges::copy(pools, std::back_inserter(executors_[group]));
    }
  }

  void add(Node thread) {
    const auto worker = workers_.find(thread);
    const Node task = worker == workers_.end() ? task_of(heap_, thread) : worker->second;
    const std::optional<Node> executor = executor_of(thread, task);
    if (executor) {
      Leak& pool = pools_.try_emplace(*executor, Leak{*executor, thread, 0}).first->second;
      pool.retained_size += heap_.retention.retained_size(thread);
    }
    if (!executor) {
      loose_threads_[{&heap_.dump.class_of(task), ""}].push_back(leak_of(heap_, thread));
    } else if (is_busy_without_bound(task, *executor)) {
      loose_threads_[{&heap_.dump.class_of(task), name_pattern(heap_, thread)}].push_back(
          leak_of(heap_, thread));
    }
  }

  // Tomcat's and Jetty's pools are like the JDK's: a thread runs an inner class of its pool.
  [[nodiscard]] std::optional<Node> executor_of(Node thread, Node task) const {
    if (heap_.dump.is_a(thread, "java.util.TimerThread")) return thread;
    if (const auto pool =
            heap_.dump.object_field(thread, "pool", "java.util.concurrent.ForkJoinWorkerThread"))
      return pool;
    const std::optional<Node> outer = heap_.dump.object_field(task, "this$0");
    return outer && is_thread_pool(heap_, *outer) ? outer : std::nullopt;
  }

  // A cached pool starts a thread for every task that never ends. A worker is locked while it runs one.
  [[nodiscard]] bool is_busy_without_bound(Node worker, Node executor) const {
    constexpr std::int64_t no_bound = 1 << 16;
    return heap_.dump.number_field(executor, "maximumPoolSize", executor_class) >= no_bound &&
           is_set(heap_, worker, "state", "java.util.concurrent.locks.AbstractQueuedSynchronizer");
  }

  [[nodiscard]] Finding threads_finding(const std::vector<Leak>& threads) const {
    const Leak example = threads[threads.size() / 2];
    const std::string name = common_name(heap_, threads);
    const std::string subject = name.empty() ? heap_.name_of(task_of(heap_, example.object)) : name;
    return {.rule = "leaked_threads",
            .leaks = threads,
            .describe = always({fmt::format("{} threads {} {}", io::readable_count(threads.size()),
                                            name.empty() ? "that run" : "named", subject),
                                "They run the same code, and no bounded pool limits them. Each keeps a stack "
                                "outside the heap until it ends."}),
            .cut = CutAt::nothing,
            .example = example,
            .stack = heap_.dump.stack_of(example.object),
            .name_of = [&heap = heap_](Node thread) { return hprof::thread_name(heap.dump, thread); },
            .subject = subject};
  }

  [[nodiscard]] Finding executors_finding(std::vector<Leak> pools, const std::string& name) const {
    const Node thread = pools[pools.size() / 2].chain_end;
    for (Leak& pool : pools) pool.chain_end = pool.object;
    const Leak example = pools[pools.size() / 2];
    const std::string type = heap_.name_of(example.object);
    const Wording wording{
        fmt::format("{} running executors of {}", io::readable_count(pools.size()), type),
        fmt::format(
            "Their threads, {}, keep them alive. Share one, or shut each down after use.",
            name == any_name ? "such as " + hprof::thread_name(heap_.dump, thread) : "named " + name)};
    return {.rule = "leaked_executors",
            .leaks = std::move(pools),
            .describe = always(wording),
            .cut = CutAt::nothing,
            .example = example,
            .stack = heap_.dump.stack_of(thread),
            .subject = name == any_name ? type : type + " " + name};
  }

  const Heap& heap_;
  std::unordered_map<Node, Node> workers_;  // by thread, whose own task a factory may have wrapped
  std::map<Alike, std::vector<Leak>> loose_threads_;
  std::map<Node, Leak> pools_;  // by executor; each chain ends at one of its threads
  std::map<Alike, std::vector<Leak>> executors_;
};

}  // namespace

ThreadCensus thread_census_of(const Heap& heap) { return ThreadSurvey(heap).census(); }

Findings leaked_threads(const Heap& heap, const ThreadCensus* earlier) {
  return ThreadSurvey(heap).findings(earlier);
}

}  // namespace tenure::leaks
