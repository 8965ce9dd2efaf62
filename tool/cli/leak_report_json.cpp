#include <algorithm>
#include <array>
#include <span>

#include <nlohmann/json.hpp>

#include "cli/chain_output.hpp"
#include "cli/leak_report.hpp"
#include "cli/object_json.hpp"
#include "leaks/retained_tree.hpp"

namespace tenure::cli {
namespace {

io::Json cut_json(const hprof::Dump& dump, const leaks::Cut& cut) {
  return {{"reference", cut.reference},
          {"holder", cut.holder ? io::Json(hprof::id_text(dump.id_of(*cut.holder))) : io::Json()},
          {"target", hprof::id_text(dump.id_of(cut.target))}};
}

io::Json figures_json(const leaks::Figures& figures) {
  return {{"count", figures.count},
          {"retained_size", figures.retained_size},
          {"native_size", figures.native_size}};
}

io::Json suspect_json(const LeakReport& report, const leaks::Suspect& suspect) {
  const hprof::Dump& dump = report.input.dump;
  io::Json objects = io::Json::array();
  for (const leaks::ListedObject& listed : suspect.largest) {
    objects.push_back(object_json(hprof::describe_object(dump, listed.object)));
    objects.back()["retained_size"] = listed.retained_size;
    if (!listed.name.empty()) objects.back()["name"] = listed.name;
  }
  return {{"rule", suspect.rule},
          {"signature", suspect.signature},
          {"title", suspect.wording.title},
          {"reason", suspect.wording.reason},
          {"count", suspect.count},
          {"retained_size", suspect.retained_size},
          {"native_size", suspect.native_size},
          {"before", suspect.before ? figures_json(*suspect.before) : io::Json()},
          {"objects", std::move(objects)},
          {"chain", chain_json(report.chain_of(suspect))},
          {"cut", suspect.cut ? cut_json(dump, *suspect.cut) : io::Json()},
          {"thread_local", text_or_null(suspect.thread_local_holder)},
          {"stack", suspect.stack}};
}

io::Json suspects_json(const LeakReport& report, std::span<const leaks::Suspect> suspects) {
  io::Json list = io::Json::array();
  for (const leaks::Suspect& suspect : suspects) list.push_back(suspect_json(report, suspect));
  return list;
}

io::Json failed_thread_json(const hprof::Dump& dump, const leaks::FailedThread& failed) {
  io::Json locals = io::Json::array();
  for (const leaks::Local& local : failed.locals) {
    locals.push_back({{"frame", failed.stack[local.depth]},
                      {"object", object_json(hprof::describe_object(dump, local.object))},
                      {"size", local.size}});
  }
  return {
      {"thread", failed.name},
      {"object", object_json(hprof::describe_object(dump, failed.thread))},
      {"frame", failed.application_depth ? io::Json(failed.stack[*failed.application_depth]) : io::Json()},
      {"stack", failed.stack},
      {"locals", std::move(locals)}};
}

io::Json remainder_json(const hprof::Dump& dump, const std::optional<leaks::Remainder>& part) {
  if (!part) return nullptr;
  return {{"size", part->size}, {"classes", portions_json(dump, part->largest)}};
}

io::Json tree_json(const leaks::RetainedTree& tree) {
  io::Json children = io::Json::array();
  for (const leaks::RetainedTree& child : tree.children) children.push_back(tree_json(child));
  return {{"name", tree.name},
          {"count", tree.count},
          {"retained_size", tree.retained_size},
          {"unlisted_size", tree.unlisted_size},
          {"children", std::move(children)}};
}

// Each suspect's own object comes first, so that none is left without.
std::vector<hprof::Node> objects_named_in(const LeakReport& report) {
  constexpr std::size_t chain_end = 12;
  std::vector<hprof::Node> nodes;
  nodes.reserve(report.suspects.ranked.size());
  for (const leaks::Suspect& suspect : report.suspects.ranked)
    nodes.push_back(suspect.largest.front().object);
  if (report.out_of_memory) {
    for (const leaks::Local& local : report.out_of_memory->locals) nodes.push_back(local.object);
  }
  for (const auto* part : {&report.suspects.unexplained, &report.unreachable}) {
    if (*part) std::ranges::transform((*part)->largest, std::back_inserter(nodes), &hprof::Portion::largest);
  }
  for (const leaks::Suspect& suspect : report.suspects.ranked) {
    const std::span chain(suspect.chain.nodes);
    std::ranges::copy(chain.last(std::min(chain.size(), chain_end)), std::back_inserter(nodes));
    const auto listed = std::span(suspect.largest).first(std::min(suspect.largest.size(), objects_in_text));
    std::ranges::transform(listed, std::back_inserter(nodes), &leaks::ListedObject::object);
  }
  return nodes;
}

}  // namespace

io::Json leak_report_json(const LeakReport& report) {
  constexpr std::array producers{"jvm", "android", "tenure"};
  const leaks::Heap& heap = report.heap;
  io::Json json = report.input.json();
  for (const std::string& warning : report.warnings) json["warnings"].push_back(warning);
  json["producer"] = producers[static_cast<std::size_t>(heap.dump.producer())];
  json["since"] = text_or_null(report.since);
  json["totals"] = {{"objects", heap.dump.graph().node_count()},
                    {"size", heap.total_size()},
                    {"reachable_size", heap.retention.reachable_size()},
                    {"native_buffers", heap.native.buffer_count()},
                    {"native_buffer_size", heap.native.size()}};
  json["out_of_memory"] =
      report.out_of_memory ? failed_thread_json(heap.dump, *report.out_of_memory) : io::Json();
  json["suspects"] = suspects_json(report, report.suspects.ranked);
  json["more_suspects"] = report.suspects.left_off;
  json["steady"] = suspects_json(report, report.suspects.steady);
  json["ignored"] = suspects_json(report, report.suspects.ignored);
  json["unexplained"] = remainder_json(heap.dump, report.suspects.unexplained);
  json["unreachable"] = remainder_json(heap.dump, report.unreachable);
  json["dominator_tree"] = tree_json(leaks::retained_tree(heap));
  return json;
}

io::Json contents_json(const LeakReport& report) {
  constexpr std::size_t most_objects = 1500;
  constexpr viewer::Window window{.skip = 0, .most = 25};
  io::Json views = io::Json::array();
  for (const viewer::ObjectView& view :
       viewer::views_from(report.input.dump, objects_named_in(report), most_objects, window))
    views.push_back(view_json(report.input, view));
  return views;
}

}  // namespace tenure::cli
