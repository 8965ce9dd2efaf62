#pragma once

#include <string>

#include "hprof/dump.hpp"
#include "hprof/retention.hpp"

namespace tenure::viewer {

// What an object is, in a few words: a string's text, a box's number, an enum's name, a collection's count,
// or the first plain fields. May be empty.
std::string summary_of(const hprof::Dump& dump, const hprof::Retention& retention, hprof::Node node);

// Whether its summary says all there is to it.
bool is_plain_value(const hprof::Dump& dump, hprof::Node node);

// Null or a primitive, as in source.
std::string literal_of(const hprof::Datum& datum);

}  // namespace tenure::viewer
