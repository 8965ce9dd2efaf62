#pragma once

#include <deque>
#include <span>
#include <string>
#include <vector>

#include "hprof/class_table.hpp"
#include "hprof/contents.hpp"
#include "hprof/instance_index.hpp"
#include "hprof/root.hpp"

namespace tenure::hprof {

// The roots whose objects were dumped, each once, with their threads and frames.
class RootSet {
 public:
  RootSet(const Contents& contents, const ClassTable& classes, const InstanceIndex& instances);

  [[nodiscard]] std::span<const Root> all() const { return roots_; }
  [[nodiscard]] std::vector<std::string> stack_of(Node thread, std::size_t most) const;
  // Whether the dump ends before it says which classes are roots, so that all were taken to be.
  [[nodiscard]] bool assumes_classes() const { return assumes_classes_; }

 private:
  struct Thread {
    Node node;
    TraceRecord trace;
  };

  [[nodiscard]] Id frame_at(const TraceRecord& trace, std::uint32_t index) const;
  [[nodiscard]] std::string describe_frame(Id id) const;

  const Contents& contents_;
  const ClassTable& classes_;
  std::vector<Root> roots_;
  IdMap<TraceRecord> traces_;       // by the thread's node
  std::deque<std::string> frames_;  // what the roots point into
  bool assumes_classes_ = false;
};

}  // namespace tenure::hprof
