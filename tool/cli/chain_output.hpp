#pragma once

#include <span>
#include <string>
#include <string_view>

#include "hprof/chain_description.hpp"
#include "hprof/portions.hpp"
#include "io/json.hpp"

namespace tenure::cli {

// Whole lines, safe for a terminal. `mark` follows the marked object.
std::string chain_text(const hprof::ChainDescription& chain, std::string_view indent,
                       std::string_view mark = {});

// The same. The middle of a deep stack is left out.
std::string stack_text(std::span<const std::string> stack, std::string_view indent);
std::string portions_text(const hprof::Dump& dump, std::span<const hprof::Portion> portions);

std::string object_text(const hprof::ObjectDescription& object);

io::Json text_or_null(const std::string& text);
io::Json object_json(const hprof::ObjectDescription& object);
io::Json chain_json(const hprof::ChainDescription& chain);

}  // namespace tenure::cli
