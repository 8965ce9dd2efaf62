#include "hprof/histogram.hpp"

#include <map>
#include <string>

#include "hprof/stable_name.hpp"

namespace tenure::hprof {
namespace {

class RowsByName {
 public:
  struct Entry {
    HistogramRow row;
    std::size_t counted_until = 0;  // the place, in dominator order, up to which it has retained
  };

  RowsByName(const Dump& dump, Naming naming) : dump_(dump), naming_(naming), by_kind_(dump.kind_count()) {}

  Entry& entry_of(Node node) {
    Entry*& entry = by_kind_[dump_.kind_of(node).number];
    if (!entry) entry = &entries_[row_name(node)];
    return *entry;
  }

  [[nodiscard]] Histogram histogram() const {
    Histogram histogram;
    for (const auto& [name, entry] : entries_) {
      histogram.rows.emplace_back(entry.row).class_name = name;
      histogram.all += entry.row.all;
      histogram.reachable += entry.row.reachable;
    }
    return histogram;
  }

 private:
  [[nodiscard]] std::string row_name(Node node) const {
    if (dump_.shape_of(node) == Shape::class_object) return std::string(class_of_classes);
    const std::string& name = dump_.class_of(node).name;
    return naming_ == Naming::stable ? stable_name(name) : name;
  }

  const Dump& dump_;
  Naming naming_;
  std::map<std::string, Entry> entries_;
  std::vector<Entry*> by_kind_;
};

}  // namespace

Histogram histogram_of(const Dump& dump, const Retention& retention, Naming naming) {
  RowsByName rows(dump, naming);
  for (Node node = 0; node < dump.graph().node_count(); ++node) {
    if (!retention.is_reachable(node)) rows.entry_of(node).row.all += {1, dump.size_of(node)};
  }
  retention.for_each_reachable([&](std::size_t position, Node node) {
    RowsByName::Entry& entry = rows.entry_of(node);
    const Tally object{1, retention.size_at(position)};
    entry.row.all += object;
    entry.row.reachable += object;
    if (position < entry.counted_until) return;
    entry.row.retained_size += retention.retained_size_at(position);
    entry.counted_until = retention.end_at(position);
  });
  return rows.histogram();
}

}  // namespace tenure::hprof
