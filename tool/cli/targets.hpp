// Finds what a command's argument names in a dump. Failures throw io::InputError.
#pragma once

#include <optional>
#include <string>

#include "hprof/dump.hpp"

namespace tenure::cli {

// Empty unless `text` starts with 0x.
std::optional<hprof::Node> object_with_id(const hprof::Dump& dump, const std::string& text);

// The package or namespace may be left out where that is not ambiguous.
std::string full_class_name(const hprof::Dump& dump, const std::string& name);

// An id, a class or one of Tenure's named Roots, and then any fields: "Cache.INSTANCE.entries".
hprof::Node object_at(const hprof::Dump& dump, const std::string& path);

}  // namespace tenure::cli
