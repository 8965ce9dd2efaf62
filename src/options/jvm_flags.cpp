#include "options/jvm_flags.hpp"

#include <algorithm>
#include <array>
#include <map>
#include <optional>

#include "options/flags.hpp"

namespace tenure::internal {
namespace {

using Meaning = std::pair<std::string_view, std::string_view>;

// Those built for throughput get a long pause goal. The others aim at short pauses, as Tenure does anyway.
constexpr std::string_view long_goal = "-XX:MaxGCPauseMillis=200";
constexpr auto throughput_collectors =
    std::to_array<std::string_view>({"UseSerialGC", "UseParallelGC", "UseParallelOldGC"});

// Java 8's switches, and what each adds to -Xlog.
constexpr auto log_selectors = std::to_array<Meaning>({
    {"PrintGC", "gc"},
    {"PrintGCDetails", "gc*"},
    {"PrintHeapAtGC", "gc+heap=trace"},
    {"PrintTenuringDistribution", "gc+age=trace"},
    {"PrintReferenceGC", "gc+ref"},
    {"PrintGCApplicationStoppedTime", "gc+phases=debug"},
});
constexpr auto log_settings = std::to_array<std::string_view>(
    {"PrintGCDateStamps", "UseGCLogFileRotation", "NumberOfGCLogFiles", "GCLogFileSize"});

// They ask for what Tenure does anyway, or tune a part of HotSpot that it lacks.
constexpr auto names_without_effect = std::to_array<std::string_view>({
    "UseG1GC",
    "UseZGC",
    "UseShenandoahGC",
    "UseConcMarkSweepGC",
    "UseParNewGC",
    "ZGenerational",
    "PrintGCTimeStamps",
    "PrintGCCause",
    "PrintGCApplicationConcurrentTime",
    "PrintAdaptiveSizePolicy",
    "ConcGCThreads",
    "ParallelRefProcEnabled",
    "ExplicitGCInvokesConcurrent",
    "GCTimeRatio",
    "UseAdaptiveSizePolicy",
    "UseCMSInitiatingOccupancyOnly",
    "UseStringDeduplication",
    "UseTLAB",
    "UseNUMA",
    "UseLargePages",
    "UseTransparentHugePages",
    "UseCompressedOops",
    "UseCompressedClassPointers",
    "UseCompactObjectHeaders",
    "UseContainerSupport",
    "MetaspaceSize",
    "MaxMetaspaceSize",
    "PermSize",
    "MaxPermSize",
    "ReservedCodeCacheSize",
    "TieredCompilation",
    "TieredStopAtLevel",
    "ThreadStackSize",
    "PerfDisableSharedMem",
    "OmitStackTraceInFastThrow",
    "UnlockExperimentalVMOptions",
    "UnlockDiagnosticVMOptions",
});
constexpr auto families_without_effect = std::to_array<std::string_view>({"G1", "CMS", "Shenandoah"});
constexpr auto words_without_effect =
    std::to_array<std::string_view>({"-server", "-Xlog:async", "-Xlog:async:drop", "-Xlog:async:stall"});

bool is_among(std::span<const std::string_view> names, std::string_view name) {
  return std::ranges::find(names, name) != names.end();
}

bool has_no_effect(std::string_view name) {
  return is_among(names_without_effect, name) ||
         std::ranges::any_of(families_without_effect,
                             [&](std::string_view family) { return name.starts_with(family); });
}

// Several of these flags make one of Tenure's, and the last occurrence of each counts. So all are read first.
class JvmFlags {
 public:
  // False if the word is not one of them.
  bool read(std::string_view word) {
    constexpr std::string_view log_file = "-Xloggc:";
    if (word == "-verbose:gc" || word == "-verbosegc") word = "-XX:+PrintGC";
    if (word.starts_with(log_file)) {
      log_file_ = word.substr(log_file.size());
      return true;
    }
    if (!word.starts_with("-XX:")) return is_among(words_without_effect, word) || word.starts_with("-Xss");

    const FlagText flag(word);
    const bool is_read = is_among(throughput_collectors, flag.name) || is_among(log_settings, flag.name) ||
                         std::ranges::count(log_selectors, flag.name, &Meaning::first) != 0;
    if (is_read) values_[flag.name] = flag.has_sign ? flag.sign : flag.value;
    return is_read || has_no_effect(flag.name);
  }

  [[nodiscard]] std::vector<std::string> translation() const {
    std::vector<std::string> words;
    if (std::ranges::any_of(throughput_collectors, [&](std::string_view name) { return is_on(name); }))
      words.emplace_back(long_goal);
    if (is_on("UseSerialGC")) words.emplace_back("-XX:ParallelGCThreads=1");
    if (const std::string selected = selectors(); !selected.empty())
      words.push_back("-Xlog:" + selected + ":" + output() + ":" + decorators() + ":" + rotation());
    return words;
  }

 private:
  [[nodiscard]] std::string value_of(std::string_view name, std::string_view by_default) const {
    const auto found = values_.find(name);
    return std::string(found != values_.end() ? found->second : by_default);
  }
  [[nodiscard]] bool is_on(std::string_view name) const { return value_of(name, "-") == "+"; }

  [[nodiscard]] std::string selectors() const {
    std::string selected = log_file_ ? "gc" : "";
    for (const auto& [name, selector] : log_selectors) {
      if (is_on(name)) selected.append(selected.empty() ? "" : ",").append(selector);
    }
    return selected;
  }

  [[nodiscard]] std::string output() const {
    if (!log_file_) return "stdout";
    std::string path(*log_file_);
    std::erase(path, '"');
    return "file=\"" + path + "\"";
  }

  [[nodiscard]] std::string decorators() const {
    return is_on("PrintGCDateStamps") ? "time,uptime,level,tags" : "";
  }

  [[nodiscard]] std::string rotation() const {
    if (!log_file_ || !is_on("UseGCLogFileRotation")) return "";
    return "filecount=" + value_of("NumberOfGCLogFiles", "5") +
           ",filesize=" + value_of("GCLogFileSize", "20m");
  }

  std::map<std::string_view, std::string_view> values_;
  std::optional<std::string_view> log_file_;
};

}  // namespace

std::vector<std::string> translate_jvm_flags(std::span<const std::string_view> words) {
  JvmFlags jvm;
  std::vector<std::string> own;
  for (const std::string_view word : words) {
    if (!word.empty() && !jvm.read(word)) own.emplace_back(word);
  }
  std::vector<std::string> all = jvm.translation();
  all.insert(all.end(), own.begin(), own.end());
  return all;
}

}  // namespace tenure::internal
