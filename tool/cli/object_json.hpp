// A look inside objects as JSON, for `tenure show` and for the page.
#pragma once

#include <span>

#include "cli/dump_input.hpp"
#include "hprof/portions.hpp"
#include "io/json.hpp"
#include "viewer/object_view.hpp"

namespace tenure::cli {

// An object with its retained size and its summary.
io::Json sized_object_json(const OpenDump& input, hprof::Node node);

io::Json view_json(const OpenDump& input, const viewer::ObjectView& view);

io::Json portions_json(const hprof::Dump& dump, std::span<const hprof::Portion> portions);

}  // namespace tenure::cli
