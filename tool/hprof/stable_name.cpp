#include "hprof/stable_name.hpp"

#include <algorithm>
#include <array>

namespace tenure::hprof {
namespace {

constexpr std::string_view decimal = "0123456789";
constexpr std::string_view hexadecimal = "0123456789abcdef";
constexpr std::string_view alphanumeric = "0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ";

// After `marker`, which stays, come `separator` and a run of `characters`, which go.
struct GeneratedPart {
  std::string_view marker;
  std::string_view separator;
  std::string_view characters;
};

constexpr std::array generated_parts{
    GeneratedPart{"", "+0x", hexadecimal},  // hidden classes, from JDK 15
    GeneratedPart{"", ".0x", hexadecimal},  // their forerunners, from JDK 11
    GeneratedPart{"$$Lambda", "$", decimal},
    GeneratedPart{"$$Lambda", ".", decimal},  // JDK 8 has a hash code for the address
    GeneratedPart{"LambdaForm$MH", ".", decimal},
    GeneratedPart{"LambdaForm$DMH", ".", decimal},
    GeneratedPart{"jdk.proxy", "", decimal},
    GeneratedPart{"$Proxy", "", decimal},
    GeneratedPart{"GeneratedMethodAccessor", "", decimal},
    GeneratedPart{"ConstructorAccessor", "", decimal},
    GeneratedPart{"CGLIB", "$$", hexadecimal},
    GeneratedPart{"ByGuice", "$$", hexadecimal},
    GeneratedPart{"$ByteBuddy", "$", alphanumeric},
    GeneratedPart{"$HibernateProxy", "$", alphanumeric},
    GeneratedPart{"$MockitoMock", "$", alphanumeric},
};

}  // namespace

std::string stable_name(std::string_view text) {
  std::string name(text);
  for (const auto& [marker, separator, characters] : generated_parts) {
    const std::string start = std::string(marker).append(separator);
    for (std::size_t at = name.find(start); at != std::string::npos; at = name.find(start, at + 1)) {
      const std::size_t run = at + start.size();
      const std::size_t end = std::min(name.find_first_not_of(characters, run), name.size());
      if (end > run) name.erase(at + marker.size(), separator.size() + end - run);
    }
  }
  return name;
}

}  // namespace tenure::hprof
