#include "cli/object_json.hpp"

#include <nlohmann/json.hpp>

#include "cli/chain_output.hpp"
#include "hprof/reference_name.hpp"
#include "viewer/summary.hpp"

namespace tenure::cli {
namespace {

// A primitive is text, since JSON's readers lose the low bits of a long, and have no NaN.
io::Json datum_json(const OpenDump& input, const hprof::Datum& datum) {
  if (const auto* node = std::get_if<hprof::Node>(&datum)) return sized_object_json(input, *node);
  return datum == hprof::Datum() ? io::Json() : io::Json(viewer::literal_of(datum));
}

io::Json entries_json(const OpenDump& input, const viewer::Entries& entries) {
  io::Json list = io::Json::array();
  for (const viewer::Entry& entry : entries.shown) {
    io::Json& json = list.emplace_back();
    if (entry.key) json["key"] = datum_json(input, *entry.key);
    json["value"] = datum_json(input, entry.value);
  }
  return list;
}

}  // namespace

io::Json sized_object_json(const OpenDump& input, hprof::Node node) {
  io::Json json = object_json(hprof::describe_object(input.dump, node));
  json["retained_size"] = input.retention.retained_size(node);
  json["summary"] = viewer::summary_of(input.dump, input.retention, node);
  return json;
}

io::Json view_json(const OpenDump& input, const viewer::ObjectView& view) {
  io::Json json = sized_object_json(input, view.object);
  json["shallow_size"] = input.dump.size_of(view.object);
  json["retained_count"] = input.retention.retained_count(view.object);
  json["text"] = view.text ? io::Json(*view.text) : io::Json();
  json["fields"] = io::Json::array();
  for (const hprof::FieldDatum& field : view.fields) {
    json["fields"].push_back({{"name", field.name},
                              {"declarer", field.declarer->name},
                              {"value", datum_json(input, field.datum)}});
  }
  json["entry_count"] = view.entries ? io::Json(view.entries->count) : io::Json();
  json["entries"] = entries_json(input, view.entries.value_or(viewer::Entries()));
  json["referrer_count"] = view.referrer_count;
  json["referrers"] = io::Json::array();
  for (const hprof::Node referrer : view.referrers) {
    json["referrers"].push_back({{"reference", hprof::reference_name(input.dump, referrer, view.object)},
                                 {"object", object_json(hprof::describe_object(input.dump, referrer))}});
  }
  json["stack"] = input.dump.stack_of(view.object);
  return json;
}

io::Json portions_json(const hprof::Dump& dump, std::span<const hprof::Portion> portions) {
  io::Json list = io::Json::array();
  for (const hprof::Portion& portion : portions) {
    list.push_back({{"count", portion.count},
                    {"size", portion.size},
                    {"largest", object_json(hprof::describe_object(dump, portion.largest))}});
  }
  return list;
}

}  // namespace tenure::cli
