#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "hprof/id_map.hpp"
#include "hprof/object_index.hpp"
#include "hprof/sub_record.hpp"

namespace tenure::hprof {

struct FrameRecord {
  Id method;
  Id source_file;
  std::uint32_t class_serial;
  std::int32_t line;
};

struct TraceRecord {
  std::uint64_t frame_ids;  // their offset in the file
  std::uint32_t depth;
};

// The records of one dump, checked to lie within the file, and not yet interpreted.
struct Contents {
  File file;
  bool is_android = false;
  bool is_partial = false;
  std::vector<std::string> warnings;

  IdMap<std::string_view> strings;
  IdMap<Id> class_names;        // by class
  IdMap<Id> classes_by_serial;  // as frames name them
  IdMap<FrameRecord> frames;
  IdMap<TraceRecord> traces;
  std::vector<std::pair<Id, std::uint64_t>> true_sizes;  // sorted

  ObjectIndex objects;
  std::vector<Id> dumped_classes;
  std::vector<RootRecord> roots;
  std::uint64_t most_references = 0;

  // In modified UTF-8, and no longer than the JVM allows a name to be. "?" if the file lacks it.
  [[nodiscard]] std::string_view name(Id id) const {
    const std::string_view* text = strings.find(id);
    return text ? text->substr(0, 0xffff) : "?";
  }
};

// Throws FormatError. `number` picks among the file's dumps, from 1.
Contents read_contents(std::span<const std::uint8_t> bytes, bool is_cut_short, unsigned number,
                       graph::Store& store);

}  // namespace tenure::hprof
