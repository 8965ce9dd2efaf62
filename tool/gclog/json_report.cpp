#include <cmath>
#include <cstddef>
#include <optional>
#include <string_view>
#include <utility>
#include <vector>

#include <nlohmann/json.hpp>

#include "gclog/floors.hpp"
#include "gclog/report.hpp"
#include "gclog/thinning.hpp"

namespace tenure::gclog {
namespace {

using io::Json;

template <class Value>
Json or_null(const std::optional<Value>& value) {
  return value ? Json(*value) : Json();
}

std::string_view name_of(Verdict verdict) {
  switch (verdict) {
    case Verdict::growing:
      return "growing";
    case Verdict::steady:
      return "steady";
    case Verdict::unknown:
      return "unknown";
  }
  __builtin_unreachable();
}

Json pauses_json(const std::optional<PauseStatistics>& statistics) {
  if (!statistics) return nullptr;
  const PauseStatistics& pauses = *statistics;
  return {{"count", pauses.count}, {"total_ms", pauses.total}, {"p50_ms", pauses.p50},
          {"p90_ms", pauses.p90},  {"p99_ms", pauses.p99},     {"max_ms", pauses.max}};
}

Json kinds_json(const Run& run, const Summary& summary) {
  Json kinds = Json::array();
  for (const KindOfPause& each : summary.pauses_by_kind) {
    kinds.push_back({{"kind", run.pause_kinds[each.kind]}});
    kinds.back().update(pauses_json(each.statistics));
  }
  return kinds;
}

Json reading_json(const Run& run, const Reading& reading) {
  const Moment& moment = run.collections[reading.collection].moment;
  return {{"gc_id", moment.gc_id},
          {"seconds", run.has_times ? Json(moment.seconds) : Json()},
          {"size", reading.size}};
}

Json evidence_json(const Run& run, const Evidence& evidence) {
  return {{"readings", Json::array({reading_json(run, evidence.first), reading_json(run, evidence.middle),
                                    reading_json(run, evidence.last)})},
          {"earlier_high", evidence.earlier_high ? reading_json(run, *evidence.earlier_high) : Json()},
          {"margin", evidence.margin}};
}

Json growth_json(const Run& run, const Growth& growth) {
  const std::optional<std::size_t> exhaustion = run.last_exhaustion;
  return {{"verdict", name_of(growth.verdict)},
          {"explanation", growth.explanation},
          {"earlier_size", growth.sizes ? Json(growth.sizes->earlier) : Json()},
          {"latest_size", growth.sizes ? Json(growth.sizes->latest) : Json()},
          {"baseline", growth.evidence ? evidence_json(run, *growth.evidence) : Json()},
          {"out_of_memory",
           exhaustion ? reading_json(run, {*exhaustion, run.collections[*exhaustion].kept}) : Json()}};
}

Json clock_json(const Run& run) {
  Json dates = Json::array();
  for (const auto& [seconds, date] : run.wall_clock) {
    dates.push_back({{"seconds", seconds},
                     {"unix_ms", std::llround(date.unix_seconds * 1e3)},
                     {"utc_offset_minutes", date.utc_offset_minutes}});
  }
  return {{"start_uptime", or_null(run.start_uptime)}, {"dates", std::move(dates)}};
}

Json figures_json(const Run& run, const Summary& summary) {
  return {{"first_line", run.first_line},
          {"collector", or_null(run.collector)},
          {"collections", run.collections.size()},
          {"seconds", run.has_times ? Json(std::round(run.seconds * 1e6) / 1e6) : Json()},
          {"clock", clock_json(run)},
          {"paused_share", or_null(summary.paused_share)},
          {"allocated_size", summary.allocated},
          {"allocation_rate", or_null(summary.allocation_rate)},
          {"allocation_is_lower_bound", run.hides_allocation},
          {"pauses", pauses_json(summary.pauses)},
          {"pauses_by_kind", kinds_json(run, summary)},
          {"allocation_stalls", pauses_json(summary.allocation_stalls)},
          {"time_to_safepoint", pauses_json(summary.time_to_safepoint)},
          {"growth", growth_json(run, summary.growth)}};
}

// Events are listed as columns, which take a tenth of the room of an object for each.
class TimelineWriter {
 public:
  TimelineWriter(const Run& run, JsonWriter& out) : run_(run), out_(out) {}

  void write(const Summary& summary, Timeline timeline) {
    const std::vector<bool> floors = find_floors(run_);
    const Selection selection = timeline == Timeline::whole ? select_all(run_) : select_visible(run_, floors);
    out_.open("timeline", '{');
    write_heap(selection.collections, floors);
    write_pauses(selection.pauses, summary);
    write_delays("allocation_stalls", run_.allocation_stalls, selection.allocation_stalls);
    write_delays("time_to_safepoint", run_.times_to_safepoint, selection.times_to_safepoint);
    out_.close('}');
  }

 private:
  using Indices = std::span<const std::size_t>;

  template <class CellAt>
  void add_column_if(bool is_known, std::string_view key, Indices indices, CellAt cell_at) {
    if (is_known) {
      out_.add_column(key, indices, cell_at);
    } else {
      out_.add_null(key);
    }
  }

  template <class Item>
  void add_moments(const std::vector<Item>& items, Indices indices) {
    out_.add_column("gc_id", indices, [&](std::size_t at) { return std::uint64_t{items[at].moment.gc_id}; });
    add_column_if(run_.has_times, "seconds", indices,
                  [&](std::size_t at) { return items[at].moment.seconds; });
  }

  void write_heap(Indices indices, const std::vector<bool>& floors) {
    const std::vector<Collection>& all = run_.collections;
    out_.open("heap", '{');
    add_moments(all, indices);
    out_.add_column("before", indices, [&](std::size_t at) { return all[at].heap.before; });
    out_.add_column("after", indices, [&](std::size_t at) { return all[at].heap.after; });
    add_column_if(run_.has_live_sizes, "kept", indices, [&](std::size_t at) { return all[at].kept; });
    out_.add_column("capacity", indices, [&](std::size_t at) { return all[at].heap.capacity; });
    out_.add_column("old_collected", indices, [&](std::size_t at) -> bool { return floors[at]; });
    out_.close('}');
  }

  void write_pauses(Indices indices, const Summary& summary) {
    const std::vector<Pause>& all = run_.pauses;
    std::vector<std::uint64_t> rank_of_kind(summary.pauses_by_kind.size());
    for (std::size_t rank = 0; rank < rank_of_kind.size(); ++rank)
      rank_of_kind[summary.pauses_by_kind[rank].kind] = rank;
    out_.open("pauses", '{');
    add_moments(all, indices);
    out_.add_column("kind_index", indices, [&](std::size_t at) { return rank_of_kind[all[at].kind]; });
    out_.add_column("ms", indices, [&](std::size_t at) { return all[at].milliseconds; });
    out_.close('}');
  }

  void write_delays(std::string_view key, const std::vector<Delay>& all, Indices indices) {
    out_.open(key, '{');
    add_column_if(run_.has_times, "seconds", indices, [&](std::size_t at) { return all[at].seconds; });
    out_.add_column("ms", indices, [&](std::size_t at) { return all[at].milliseconds; });
    out_.close('}');
  }

  const Run& run_;
  JsonWriter& out_;
};

}  // namespace

void write_json_report(const std::string& file, const Log& log, std::span<const Summary> summaries,
                       Timeline timeline, TextSink sink) {
  JsonWriter out(std::move(sink));
  out.open("", '{');
  out.add_members({{"file", file}, {"warnings", warnings_about(log)}});
  out.open("runs", '[');
  for (std::size_t index = 0; index < log.runs.size(); ++index) {
    out.open("", '{');
    out.add_members(figures_json(log.runs[index], summaries[index]));
    TimelineWriter(log.runs[index], out).write(summaries[index], timeline);
    out.close('}');
  }
  out.close(']');
  out.close('}');
}

}  // namespace tenure::gclog
