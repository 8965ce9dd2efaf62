#pragma once

#include <string>
#include <string_view>

namespace tenure::hprof {

// A text without the addresses, counters and random parts that the names of generated classes get in each
// run: "app.Bus$$Lambda$14+0x0000000800c03000" becomes "app.Bus$$Lambda".
std::string stable_name(std::string_view text);

}  // namespace tenure::hprof
