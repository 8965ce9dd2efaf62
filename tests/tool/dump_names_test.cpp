// Names that differ between builds and runs: mapping files, generated classes, and lists of known suspects.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "hprof/stable_name.hpp"
#include "hprof_builder.hpp"
#include "leaks/signature.hpp"
#include "leaks_report.hpp"
#include "run_command.hpp"
#include "support/temporary_directory.hpp"

namespace tenure::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

std::string as_windows_saves(std::string_view ascii, bool is_utf16) {
  std::string bytes = is_utf16 ? "\xff\xfe" : "\xef\xbb\xbf";
  for (const char character : ascii) {
    for (const char each : character == '\n' ? std::string("\r\n") : std::string(1, character))
      bytes.append(1, each).append(is_utf16 ? 1 : 0, '\0');
  }
  return bytes;
}

class Obfuscated : public testing::Test {
 protected:
  // A static and a frame each hold a destroyed Fragment.
  Obfuscated() {
    using enum HprofBuilder::Type;
    HprofBuilder file("1.0.3", 4);
    const Id fragment = file.add_class({.name = "a.a", .fields = {{"a"}, {"a", boolean}}});
    const Id page = file.add_class({.name = "a.b", .super = fragment});
    const auto destroyed = [&] {
      const Id id = file.new_id();
      file.add_to_heap('\x21' + file.id_bytes(id) + number_bytes(0, 4) + file.id_bytes(page) +
                       number_bytes(5, 4) + number_bytes(1, 5));
      return id;
    };
    const Id pages = file.add_object_array(file.add_class({.name = "a.b[]"}), {destroyed()});
    const Id owner = file.add_class({.name = "a.c", .statics = {{"b", object, pages}}});
    const Id thread = file.add_instance(file.add_class({.name = "java.lang.Thread"}));
    file.add_root(HprofBuilder::java_frame, destroyed(),
                  file.add_thread(thread, {{owner, "a", "SourceFile", 5}, {owner, "a", "SourceFile", 9}}));
    file.write(dump);
    folder.write("mapping.txt", mapping_text);
  }

  static constexpr std::string_view mapping_text = R"(# compiler: R8
androidx.fragment.app.Fragment -> a.a:
    androidx.fragment.app.FragmentManager mFragmentManager -> a
    boolean mCalled -> a
app.Page -> a.b:
app.Router -> a.c:
# {"id":"sourceFile","fileName":"Router.kt"}
    app.Page[] history -> b
    1:3:void open():10:12 -> a
    4:6:void close(app.Page):31:33 -> a
    9:9:void app.Clock.tick():70:70 -> a
    9:9:void run():50 -> a
)";
  static constexpr const char* in_static = "android_fragment app.Page in static app.Router.history";
  static constexpr const char* in_local = "android_fragment app.Page in a local variable of app.Router.close";

  TemporaryDirectory folder;
  std::string dump = folder.path("heap.hprof");
  std::string mapping = folder.path("mapping.txt");
  std::string list = folder.path("known.txt");
};

TEST_F(Obfuscated, TheRulesSeeTheOriginalNames) {
  EXPECT_THAT(signatures_of(leaks_report(dump)), IsEmpty());
  const auto report = leaks_report(dump, {"--mapping", mapping});
  ASSERT_THAT(signatures_of(report), ElementsAre(in_static, in_local));
  EXPECT_THAT(report["suspects"][1]["stack"].get<std::vector<std::string>>(),
              ElementsAre("app.Router.close(Router.kt:32)", "app.Clock.tick(Clock.java:70)"));
  for (const bool is_utf16 : {false, true}) {
    folder.write("mapping.txt", as_windows_saves(mapping_text, is_utf16));
    EXPECT_EQ(leaks_report(dump, {"--mapping", mapping}), report);
  }
}

TEST_F(Obfuscated, EveryCommandTakesTheMapping) {
  const auto output = [&](std::vector<std::string> words) {
    words.insert(words.end(), {"--mapping", mapping});
    return run_tenure(words).out;
  };
  EXPECT_THAT(output({"histogram", dump}), HasSubstr("  app.Page[]\n"));
  EXPECT_THAT(output({"why", dump, "Page"}), HasSubstr("static app.Router.history holds 1 object"));
  EXPECT_THAT(output({"show", dump, "Router.history"}), HasSubstr("{mCalled=true}"));
  EXPECT_THAT(output({"diff", dump, dump}), HasSubstr("No class changed"));
  folder.write("older.txt", "app.OldPage -> a.b:\n");
  EXPECT_THAT(output({"diff", dump, dump, "--before-mapping", folder.path("older.txt")}),
              HasSubstr("app.OldPage"));
}

TEST_F(Obfuscated, AFileThatIsNoMappingIsRefusedAndAnotherProgramsIsWarnedOf) {
  folder.write("mapping.txt", "app.Page -> a.b:\n\n-keep class app.Page\n");
  const CommandResult malformed = run_tenure({"leaks", dump, "--mapping", mapping});
  EXPECT_EQ(malformed.status, 2);
  EXPECT_THAT(malformed.err, HasSubstr("mapping.txt:3: not a line of a ProGuard or R8 mapping: -keep"));
  EXPECT_THAT(run_tenure({"leaks", dump, "--mapping", dump}).err, HasSubstr("heap.hprof is not text"));
  for (const char* text : {"other.Thing -> z.z:\n", ""}) {
    folder.write("mapping.txt", text);
    EXPECT_THAT(run_tenure({"leaks", dump, "--mapping", mapping}).err,
                HasSubstr("names none of the dump's classes"));
  }
}

TEST_F(Obfuscated, KnownSuspectsDoNotFailABuildAndNewOnesDo) {
  const std::vector<std::string> check{"leaks",    dump, "--mapping",     mapping,
                                       "--ignore", list, "--fail-on-leak"};
  folder.write("known.txt",
               as_windows_saves(std::string("# ours\n\t") + in_static + "  # why\nmended *\n", true));
  const auto report = leaks_report(dump, {"--mapping", mapping, "--ignore", list});
  EXPECT_THAT(signatures_of(report), ElementsAre(in_local));
  EXPECT_THAT(signatures_of(report, "ignored"), ElementsAre(in_static));
  EXPECT_THAT(report["warnings"].get<std::vector<std::string>>(),
              ElementsAre(testing::EndsWith(": mended *")));
  EXPECT_EQ(run_tenure(check).status, 1);

  folder.write("known.txt", "android_fragment  app.Page in *");
  EXPECT_EQ(run_tenure(check).status, 0);
  std::filesystem::remove(list);
  EXPECT_EQ(run_tenure(check).status, 2);
}

TEST(Signatures, LeaveOutWhatChangesBetweenRuns) {
  EXPECT_EQ(
      leaks::signature_of("r", "A$$Lambda$7+0x00007f3a", "a local variable of A.lambda$run$2(A.java:9)"),
      "r A$$Lambda in a local variable of A.lambda$run");
  EXPECT_EQ(leaks::signature_of("r", "B[]", "Field Table::rows[12].label"),
            "r B[] in Field Table::rows[].label");
  EXPECT_EQ(leaks::signature_of("r", "C", "a Root in native memory at 0x7f10"),
            "r C in a Root in native memory");
}

TEST(StableNames, OfGeneratedClasses) {
  for (const char* name : {"A$$Lambda$1.1831932724", "A$$Lambda$14.0x0000000800066840",
                           "A$$Lambda$1+0x00007fbfa4000a08", "A$$Lambda+0x000000003a040210"})
    EXPECT_EQ(hprof::stable_name(name), "A$$Lambda");
  EXPECT_EQ(hprof::stable_name("Hidden+0x00007f3a[]"), "Hidden[]");
  EXPECT_EQ(hprof::stable_name("jdk.proxy2.$Proxy31"), "jdk.proxy.$Proxy");
  EXPECT_EQ(hprof::stable_name("app.Utf8$1"), "app.Utf8$1");
}

TEST(StableNames, LetDiffShowOnlyRealGrowthOfALambda) {
  const TemporaryDirectory folder;
  const auto dump_with = [&](const char* name, int count) {
    HprofBuilder file;
    const Id type = file.add_class({.name = name});
    for (int i = 0; i < count; ++i) file.add_root(HprofBuilder::jni_global, file.add_instance(type));
    file.write(folder.path(name));
    return folder.path(name);
  };
  const std::string before = dump_with("A$$Lambda$1+0x7f10", 5);
  EXPECT_THAT(run_tenure({"diff", before, dump_with("A$$Lambda$2+0x7e20", 5)}).out,
              HasSubstr("No class changed"));
  const auto classes = nlohmann::json::parse(
      run_tenure({"diff", "--json", before, dump_with("A$$Lambda$1+0x7d30", 8)}).out)["classes"];
  ASSERT_EQ(classes.size(), 1);
  EXPECT_EQ(classes[0]["class"], "A$$Lambda");
  EXPECT_EQ(classes[0]["reachable_count"]["change"], 3);
}

}  // namespace
}  // namespace tenure::test
