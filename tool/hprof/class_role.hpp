// Whose code a class is, as far as its name tells.
#pragma once

#include <atomic>
#include <cstdint>
#include <string_view>
#include <vector>

#include "hprof/dump.hpp"

namespace tenure::hprof {

enum class ClassRole : std::uint8_t {
  container,  // an array, a library's collection or a part of one: its fields are nobody's to cut
  library,    // any other class of the platform or of a well-known library
  application,
  root_holder,  // in Tenure's own dumps, its statics stand for Roots; many Roots take several of one name
};

ClassRole role_of(std::string_view class_name, Producer producer);

// The same for a dump's objects, worked out once for each class. Threads may ask at once.
class ClassRoles {
 public:
  explicit ClassRoles(const Dump& dump) : dump_(dump), roles_(dump.class_count()) {}

  [[nodiscard]] ClassRole of(Node node) const {
    const Known known = roles_[dump_.kind_of(node).class_index()].load(std::memory_order_relaxed);
    return known == unknown ? work_out(dump_.class_of(node)) : static_cast<ClassRole>(known - 1);
  }

 private:
  using Known = std::uint8_t;  // a role, counted from 1
  static constexpr Known unknown = 0;

  ClassRole work_out(const Class& type) const;

  const Dump& dump_;
  mutable std::vector<std::atomic<Known>> roles_;
};

// Whether a class, or a frame that starts with its name, is the platform's or a well-known library's.
bool is_java_library(std::string_view name);
inline bool is_application_frame(std::string_view frame) { return !frame.empty() && !is_java_library(frame); }

}  // namespace tenure::hprof
