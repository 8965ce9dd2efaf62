// What the reader makes of dumps as each VM writes them.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <fstream>
#include <string>
#include <vector>

#include "hprof/chain_description.hpp"
#include "hprof/dump.hpp"
#include "hprof/retention.hpp"
#include "support/temporary_directory.hpp"
#include "tool/hprof_builder.hpp"

namespace tenure::test {
namespace {

using namespace std::string_literals;
using enum HprofBuilder::Type;
using enum HprofBuilder::RootTag;
using hprof::Dump;
using hprof::Node;
using testing::ElementsAre;
using testing::HasSubstr;

Node node_of(const Dump& dump, Id id) {
  const std::optional<Node> node = dump.find(id);
  if (!node) throw std::out_of_range("no object " + hprof::id_text(id));
  return *node;
}

std::uint64_t size_of(const Dump& dump, Id id) { return dump.size_of(node_of(dump, id)); }

// "ROOT_KIND reference reference ...", or "garbage".
std::string chain_to(const Dump& dump, Id id) {
  const std::optional<hprof::Chain> chain = hprof::Retention(dump).chain_to(node_of(dump, id));
  if (!chain) return "garbage";
  const hprof::ChainDescription description = hprof::describe_chain(dump, *chain);
  std::string text(description.root_kind);
  for (const auto& step : description.steps)
    text += (step.skipped > 0 ? " +" + std::to_string(step.skipped) + " " : " ") + step.reference;
  return text;
}

class HprofVersion : public testing::TestWithParam<std::tuple<std::string, unsigned>> {
 protected:
  HprofBuilder file{std::get<0>(GetParam()), std::get<1>(GetParam())};
};

INSTANTIATE_TEST_SUITE_P(All, HprofVersion,
                         testing::Combine(testing::Values("1.0.1", "1.0.2", "1.0.3"), testing::Values(4, 8)));

TEST_P(HprofVersion, ReadsEveryTypeOfValue) {
  const Id target = file.add_primitive_array(int8, "x");
  const Id array = file.add_object_array(file.add_class({.name = "[[B"}), {0, target});
  const Id base = file.add_class({.name = "Base", .fields = {{"i", int32}, {"last"}}});
  const Id type = file.add_class({.name = "All",
                                  .super = base,
                                  .fields = {{"z", boolean},
                                             {"c", char16},
                                             {"f", float32},
                                             {"d", float64},
                                             {"b", int8},
                                             {"s", int16},
                                             {"i", int32},
                                             {"j", int64}},
                                  .statics = {{"ratio", float64}, {"total", int64, 7}}});
  const Id id = file.add_instance(type, {{"z", 1},
                                         {"c", 0xfffe},
                                         {"b", 0xfe},
                                         {"s", 0xfffd},
                                         {"All.i", 4},
                                         {"j", Id{1} << 40},
                                         {"Base.i", 0xffff'fffb},
                                         {"last", array}});
  file.add_root(unknown, id);
  const Dump dump = file.dump();
  const Node node = node_of(dump, id);
  std::vector<std::optional<std::int64_t>> numbers;
  for (const char* name : {"z", "c", "b", "s", "i", "j", "absent"})
    numbers.push_back(dump.number_field(node, name));
  EXPECT_THAT(numbers, ElementsAre(1, 0xfffe, -2, -3, 4, std::int64_t{1} << 40, std::nullopt));
  EXPECT_EQ(dump.number_field(node, "i", "Base"), -5);
  EXPECT_EQ(dump.number_field(node_of(dump, type), "total"), 7);
  EXPECT_THAT(dump.instances_of("Base"), ElementsAre(node));
  EXPECT_EQ(chain_to(dump, target), "unknown last [1]");
  EXPECT_FALSE(dump.is_partial());
  EXPECT_TRUE(dump.warnings().empty());
}

TEST_P(HprofVersion, ReadsEveryKindOfRoot) {
  const std::vector<std::pair<HprofBuilder::RootTag, std::string>> kinds{
      {unknown, "unknown"},
      {sticky_class, "sticky_class"},
      {monitor, "monitor"},
      {jni_global, "jni_global"},
      {jni_local, "jni_local"},
      {java_frame, "java_frame"},
      {native_stack, "native_stack"},
      {thread_block, "thread_block"},
      {thread_object, "thread"},
      {interned_string, "interned_string"},
      {finalizing, "finalizing"},
      {debugger, "debugger"},
      {reference_cleanup, "reference_cleanup"},
      {vm_internal, "vm_internal"},
      {jni_monitor, "monitor"},
      {unreachable, "garbage"}};
  std::map<Id, std::string> expected;
  for (const auto& [tag, name] : kinds) {
    const Id id = file.add_primitive_array(int8, "");
    file.add_root(tag, id, 1, 0xffff'ffff);
    expected[id] = name;
  }
  const Dump dump = file.dump();
  for (const auto& [id, name] : expected) EXPECT_EQ(chain_to(dump, id), name);
}

class Hprof : public testing::Test {
 protected:
  void hold(Id id) { file.add_class({.name = "Holder", .statics = {{"held", object, id}}}); }
  [[nodiscard]] std::string heap_since(std::size_t start) const { return file.heap().substr(start); }
  static std::string segment(std::string_view body) { return HprofBuilder::record(0x1c, body); }

  HprofBuilder file;
  std::string end_of_segments = HprofBuilder::record(0x2c, "");
};

TEST_F(Hprof, SkipsRecordsThatItHasNoUseFor) {
  for (const int tag : {0x03, 0x06, 0x07, 0x0a, 0x0b, 0x0d, 0x0e, 0x77})
    file.add_record(tag, "\x1c\x21 junk");
  const Id id = file.add_primitive_array(int8, "x");
  hold(id);
  EXPECT_EQ(chain_to(file.dump(), id), "sticky_class held");
}

TEST_F(Hprof, JoinsSegmentsEvenIfEmptyOrOverrun) {
  const Id id = file.add_primitive_array(int8, "runs past the end of its segment");
  const std::string array = file.heap();
  hold(id);
  const Dump dump =
      file.dump_of(file.before_heap() + segment("") + segment(array.substr(0, 20)) + array.substr(20) +
                   segment(heap_since(array.size())) + segment("") + end_of_segments);
  EXPECT_EQ(chain_to(dump, id), "sticky_class held");
  EXPECT_FALSE(dump.is_partial());
}

TEST_F(Hprof, ReadsOneDumpOfSeveral) {
  const Id id = file.add_instance(file.add_class({.name = "First"}));
  HprofBuilder later;
  ASSERT_EQ(later.add_instance(later.add_class({.name = "Second"})), id);
  const std::string again = later.before_heap().substr(31) + segment(later.heap()) + end_of_segments;
  for (const std::string& bytes : {file.bytes() + again, file.bytes() + later.bytes()}) {
    const Dump first = file.dump_of(bytes);
    const Dump second = file.dump_of(bytes, 2);
    EXPECT_EQ(first.class_of(node_of(first, id)).name, "First");
    EXPECT_EQ(second.class_of(node_of(second, id)).name, "Second");
    EXPECT_EQ(second.warnings().front(), "the file holds 2 dumps; this is number 2");
    EXPECT_FALSE(file.dump_of(bytes.substr(0, bytes.size() - 12)).is_partial());
  }
}

TEST_F(Hprof, IgnoresIdsThatWereNotDumpedAndRootsThatRepeat) {
  const Id type = file.add_class({.name = "A", .super = 0x99, .fields = {{"lost"}}, .is_root = false});
  const Id id = file.add_instance(type, {{"lost", 0x98}});
  const Id classless = file.add_instance(0x97);
  for (const Id root : {Id{0}, Id{0x96}}) file.add_root(jni_global, root);
  for (int i = 0; i < 3000; ++i) file.add_root(jni_global, id);
  const Dump dump = file.dump();
  EXPECT_EQ(dump.roots().size(), 1);
  EXPECT_EQ(dump.object_field(node_of(dump, id), "lost"), std::nullopt);
  EXPECT_EQ(dump.class_of(node_of(dump, classless)).name, "(unknown class)");
}

TEST_F(Hprof, FindsIdsHoweverThicklyTheyLie) {
  constexpr Id first = 0x1000000;
  constexpr Id stretch = 0x18000;
  const Id type = file.add_class({.name = "A"});
  std::vector<bool> is_dumped;
  for (const Id step : {8, 24, 21, 5000}) {
    for (Id offset = 0; offset < stretch; ++offset) {
      if (offset % step == 0) file.add_instance(type, {}, first + is_dumped.size());
      is_dumped.push_back(offset % step == 0);
    }
  }
  file.add_instance(type, {}, first + 8);  // a repeat, which moves all the later ones
  const Dump dump = file.dump();
  for (Id id = first; id < first + is_dumped.size(); ++id) {
    const std::optional<Node> node = dump.find(id);
    ASSERT_EQ(node ? dump.id_of(*node) : 0, is_dumped[id - first] ? id : 0);
  }
}

TEST_F(Hprof, TellsClassesApartByIdAndCountsEachOnce) {
  const Id one = file.add_class({.name = "Twin", .fields = {{"a", int32}}});
  const Id other = file.add_class({.name = "Twin", .fields = {{"b", int8}, {"a", int8}}});
  file.add_class({.name = "Twin", .fields = {{"a", int32}}, .id = one});
  file.add_instance(one, {{"a", 1}});
  file.add_instance(other, {{"a", 2}});
  const Dump dump = file.dump();
  EXPECT_EQ(dump.classes_named("Twin").size(), 2);
  const std::vector<Node> twins = dump.instances_of("Twin");
  ASSERT_EQ(twins.size(), 2);
  EXPECT_EQ(dump.number_field(twins[0], "a"), 1);
  EXPECT_EQ(dump.number_field(twins[1], "a"), 2);
}

TEST_F(Hprof, TakesInstancesBeforeTheirClassAndIdsInAnyOrder) {
  const Id type = file.add_class({.name = "Link", .fields = {{"next"}}});
  const std::string classes = file.heap();
  const std::vector<Id> ids{~Id{0}, 3, 1, Id{1} << 63, 2};
  for (std::size_t i = 0; i < ids.size(); ++i) file.add_instance(type, {{"next", ids[(i + 1) % 5]}}, ids[i]);
  file.add_root(unknown, ids[0]);
  const Dump dump =
      file.dump_of(file.before_heap() + segment(heap_since(classes.size()) + classes) + end_of_segments);
  EXPECT_EQ(chain_to(dump, 2), "unknown next next next next");
  EXPECT_EQ(dump.find(4), std::nullopt);
}

TEST_F(Hprof, SpellsNamesAsInSource) {
  const std::map<std::string, std::string> names{{"java/util/Map$Entry", "java.util.Map$Entry"},
                                                 {"[[Ljava/lang/Object;", "java.lang.Object[][]"},
                                                 {"[[J", "long[][]"},
                                                 {"android.view.View[]", "android.view.View[]"},
                                                 {"a/B$$Lambda+0x0800", "a.B$$Lambda+0x0800"},
                                                 {"Nul\xc0\x80\xed\xa0\xbd\xed\xb8\x80", "Nul\0😀"s}};
  for (const auto& [dumped, spelt] : names) file.add_class({.name = dumped});
  const Dump dump = file.dump();
  for (const auto& [dumped, spelt] : names) EXPECT_EQ(dump.classes_named(spelt).size(), 1) << spelt;
}

// The array's data is a hole in the file.
TEST_F(Hprof, ReadsRecordsAndArraysPastFourGibibytes) {
  const Id after = file.add_primitive_array(int8, "after");
  hold(0x50);
  for (const auto& [tag, longs] : {std::pair('\x1c', Id{3} << 27), std::pair('\x0c', Id{5} << 27)}) {
    const std::string array = '\x23' + file.id_bytes(0x50) + number_bytes(longs, 8) + '\x0b';
    const Id length = array.size() + (8 * longs) + file.heap().size();  // wraps in the whole heap's record
    const TemporaryDirectory folder;
    {
      std::ofstream out(folder.path("dump"));
      out << file.before_heap() << tag << number_bytes(0, 4) << number_bytes(length, 4) << array;
      out.seekp(static_cast<std::streamoff>(8 * longs), std::ios::cur) << file.heap() << end_of_segments;
    }
    const Dump dump(std::filesystem::path(folder.path("dump")));
    EXPECT_FALSE(dump.is_partial());
    EXPECT_EQ(dump.text_of(node_of(dump, after)), "after");
    EXPECT_EQ(hprof::Retention(dump).retained_size(node_of(dump, 0x50)), 24 + (8 * longs));
  }
}

TEST_F(Hprof, NamesTheThreadAndFrameOfARoot) {
  const Id type = file.add_class({.name = "java/lang/Thread", .fields = {{"name"}, {"holder"}}});
  const Id thread = file.add_instance(type, {{"name", file.add_primitive_array(char16, "\0m\0e"s)}});
  const std::uint32_t serial =
      file.add_thread(thread, {{type, "park", "", -3}, {type, "run", "Thread.java", 12}});
  const Id local = file.add_primitive_array(int8, "");
  file.add_root(java_frame, local, serial, 0xffff'ffff);
  file.add_root(java_frame, local, serial, 1);
  const Dump dump = file.dump();
  const std::optional<hprof::Chain> chain = hprof::Retention(dump).chain_to(node_of(dump, local));
  if (!chain) FAIL();
  EXPECT_EQ(hprof::describe_chain(dump, *chain).thread, "me");
  EXPECT_EQ(chain->root->frame, "java.lang.Thread.run(Thread.java:12)");
  EXPECT_THAT(dump.stack_of(node_of(dump, thread)),
              ElementsAre(HasSubstr("park(Native Method)"), chain->root->frame));
}

class HprofEdges : public Hprof {
 protected:
  Id leaf() { return file.add_primitive_array(int8, ""); }

  Id reference =
      file.add_class({.name = "java/lang/ref/Reference", .fields = {{"referent"}, {"discovered"}}});
  Id box = file.add_class({.name = "Box", .fields = {{"inside"}}});
};

TEST_F(HprofEdges, OnlyTheReferentThatReferenceDeclaresIsWeak) {
  const Id type = file.add_class(
      {.name = "java.lang.ref.FinalizerReference", .super = reference, .fields = {{"referent"}, {"zombie"}}});
  const Id weak = leaf();
  const Id zombie = leaf();
  const Id strong = leaf();
  hold(file.add_instance(type, {{"java/lang/ref/Reference.referent", weak},
                                {"java.lang.ref.FinalizerReference.referent", strong},
                                {"zombie", zombie}}));
  const Dump dump = file.dump();
  EXPECT_EQ(chain_to(dump, weak), "garbage");
  EXPECT_EQ(chain_to(dump, zombie), "garbage");
  EXPECT_EQ(chain_to(dump, strong), "sticky_class held referent");
}

TEST_F(HprofEdges, BookkeepingIsTheLastResort) {
  const Id only = file.add_instance(reference);
  const Id both = file.add_instance(reference, {{"discovered", only}});
  hold(file.add_instance(reference, {{"discovered", both}}));
  file.add_root(jni_local, file.add_instance(box, {{"inside", file.add_instance(box, {{"inside", both}})}}));
  const Dump dump = file.dump();
  EXPECT_EQ(chain_to(dump, both), "jni_local inside inside");
  EXPECT_EQ(chain_to(dump, only), "jni_local inside inside discovered");
}

TEST_F(HprofEdges, StaticsComeBeforeFramesAndFramesBeforeBinders) {
  const Id binder = file.add_class({.name = "android.os.Binder", .fields = {{"owner"}}});
  const Id lasting = leaf();
  const Id passing = leaf();
  hold(file.add_instance(box, {{"inside", lasting}}));
  file.add_root(java_frame, lasting);
  file.add_root(jni_global, file.add_instance(binder, {{"owner", passing}}));
  file.add_root(java_frame,
                file.add_instance(box, {{"inside", file.add_instance(box, {{"inside", passing}})}}));
  const Dump dump = file.dump();
  EXPECT_EQ(chain_to(dump, lasting), "sticky_class held inside");
  EXPECT_EQ(chain_to(dump, passing), "java_frame inside inside");
}

TEST_F(HprofEdges, AnObjectHoldsItsClassAndAllThatTheClassHolds) {
  const Id loader = leaf();
  const Id constants = leaf();
  const Id base = file.add_class({.name = "Base", .loader = loader, .is_root = false});
  hold(file.add_instance(file.add_class({.name = "A",
                                         .super = base,
                                         .statics = {{"<resolved_references>", object, constants}},
                                         .is_root = false})));
  const Dump dump = file.dump();
  EXPECT_EQ(chain_to(dump, loader), "sticky_class held <class> <super> <loader>");
  EXPECT_EQ(chain_to(dump, constants), "sticky_class held <class> <resolved_references>");
}

TEST_F(HprofEdges, ADeepChainIsFolded) {
  const Id end = leaf();
  Id head = end;
  for (int i = 0; i < 50'000; ++i) head = file.add_instance(box, {{"inside", head}});
  hold(head);
  const Dump dump = file.dump();
  EXPECT_EQ(chain_to(dump, end), "sticky_class held +49998 inside inside");
  EXPECT_EQ(hprof::Retention(dump).retained_count(node_of(dump, head)), 50'001);
}

TEST_F(HprofEdges, EveryElementOfALongArrayKnowsItsFirstIndex) {
  std::vector<Id> elements(300);
  std::generate(elements.rbegin(), elements.rend(), [&] { return leaf(); });
  elements.push_back(elements[299]);
  const Id array = file.add_object_array(file.add_class({.name = "[[B"}), elements);
  const Dump dump = file.dump();
  for (std::size_t i = 0; i < 300; ++i)
    ASSERT_EQ(dump.link(node_of(dump, array), node_of(dump, elements[i])).name,
              "[" + std::to_string(i) + "]");
}

class HprofStrings : public Hprof {
 protected:
  std::optional<std::string> text_of(HprofBuilder::Values values, std::size_t limit = 200) {
    std::vector<HprofBuilder::Field> fields;
    for (const auto& [name, value] : values) fields.push_back({name, name == "value" ? object : int32});
    const Id id = file.add_instance(file.add_class({.name = "java/lang/String", .fields = fields}), values);
    const Dump dump = file.dump();
    return dump.text_of(node_of(dump, id), limit);
  }
  Id chars(std::string_view data) { return file.add_primitive_array(char16, data); }
  Id bytes(std::string_view data) { return file.add_primitive_array(int8, data); }
};

TEST_F(HprofStrings, OfEveryVm) {
  EXPECT_EQ(text_of({{"value", chars("\0a\xd8\x3d\xde\x00\xd8\x3d"s)}}), "a😀\ufffd");
  EXPECT_EQ(text_of({{"value", chars("\0a\0b\0c\0d"s)}, {"offset", 1}, {"count", 2}}), "bc");
  EXPECT_EQ(text_of({{"value", chars("\0a\0b"s)}, {"offset", 1}, {"count", 0xffff'ffff}}), "b");
  EXPECT_EQ(text_of({{"value", bytes("F\xe5")}, {"coder", 0}}), "Få");
  EXPECT_EQ(text_of({{"value", bytes("\xac\x20")}, {"coder", 1}}), "€");
  EXPECT_EQ(text_of({{"value", bytes("art")}, {"count", 3}}), "art");
  EXPECT_EQ(text_of({{"value", 0}}), std::nullopt);
}

TEST_F(HprofStrings, FollowTheByteOrderOfTheMachineThatWasDumped) {
  file.add_class({.name = "jdk/internal/misc/UnsafeConstants", .statics = {{"BIG_ENDIAN", boolean, 1}}});
  EXPECT_EQ(text_of({{"value", bytes("\x20\xac")}, {"coder", 1}}), "€");
}

TEST_F(HprofStrings, AreCutBetweenCharacters) {
  EXPECT_EQ(text_of({{"value", bytes("a\xe5\xe5\xe5")}, {"coder", 0}}, 4), "aå...");
}

// The sizes of a HashMap$Node, an Object[3] and a byte[5].
std::vector<std::uint64_t> sample_sizes(HprofBuilder& file) {
  const Id type = file.add_class({.name = "Node", .fields = {{"hash", int32}, {"key"}, {"value"}, {"next"}}});
  const Id node = file.add_instance(type);
  const Id objects = file.add_object_array(file.add_class({.name = "[Ljava/lang/Object;"}), {0, 0, 0});
  const Id bytes = file.add_primitive_array(int8, "12345");
  const Dump dump = file.dump();
  return {size_of(dump, node), size_of(dump, objects), size_of(dump, bytes)};
}

HprofBuilder hotspot(std::uint64_t reference, std::uint64_t array_base,
                     HprofBuilder::Type offset_type = int32) {
  HprofBuilder file;
  file.add_class({.name = "jdk/internal/misc/Unsafe",
                  .statics = {{"ARRAY_OBJECT_INDEX_SCALE", int32, reference},
                              {"ARRAY_INT_BASE_OFFSET", offset_type, array_base}}});
  return file;
}

TEST(HprofSizes, FollowTheLayoutThatHotSpotPublishes) {
  HprofBuilder compressed = hotspot(4, 16);
  HprofBuilder wide = hotspot(8, 16);
  HprofBuilder compact = hotspot(4, 12, int64);
  HprofBuilder uncompressed = hotspot(8, 24);
  EXPECT_THAT(sample_sizes(compressed), ElementsAre(32, 32, 24));
  EXPECT_THAT(sample_sizes(wide), ElementsAre(40, 40, 24));
  EXPECT_THAT(sample_sizes(compact), ElementsAre(24, 24, 24));
  EXPECT_THAT(sample_sizes(uncompressed), ElementsAre(48, 48, 32));
}

TEST(HprofSizes, ComeFromIdsAndAddressesOnOlderJvms) {
  HprofBuilder narrow("1.0.1", 4);
  HprofBuilder wide("1.0.1", 8);
  HprofBuilder compressed("1.0.1", 8);
  compressed.add_object_array(0, std::vector<Id>(4), 0x100);
  compressed.add_primitive_array(int8, "", 0x120);
  EXPECT_THAT(sample_sizes(narrow), ElementsAre(24, 24, 24));
  EXPECT_THAT(sample_sizes(wide), ElementsAre(48, 48, 32));
  EXPECT_THAT(sample_sizes(compressed), ElementsAre(32, 32, 24));
}

TEST(HprofSizes, PadSuperclassesOnlyBeforeJdk15) {
  for (const bool is_modern : {false, true}) {
    HprofBuilder file = hotspot(4, 16);
    if (is_modern) file.add_class({.name = "java/lang/Class", .fields = {{"classData"}}});
    const Id base = file.add_class({.name = "Base", .fields = {{"a", int8}}});
    const Id id = file.add_instance(file.add_class({.name = "A", .super = base, .fields = {{"b", int8}}}));
    EXPECT_EQ(size_of(file.dump(), id), is_modern ? 16 : 24);
  }
}

TEST(HprofSizes, AreRoundedToTheAlignmentOfTheAddresses) {
  HprofBuilder file("1.0.1", 4);
  for (Id id = 32; id <= 32 * 2000; id += 32) file.add_primitive_array(int8, "", id);
  EXPECT_EQ(size_of(file.dump(), 32), 32);
}

TEST(HprofSizes, AreAsAndroidStatesThem) {
  HprofBuilder file("1.0.3", 4);
  const Id base =
      file.add_class({.name = "java.lang.Object", .fields = {{"shadow$_klass_"}}, .instance_size = 8});
  const Id type =
      file.add_class({.name = "java.lang.String", .super = base, .fields = {{"value"}}, .instance_size = 16});
  file.add_to_heap('\xfe' + number_bytes('Z', 4) + file.id_bytes(file.add_string("zygote")));
  file.add_instance(type, {{"value", 0x110}}, 0x100);
  file.add_primitive_array(int8, "inline", 0x110);
  file.add_to_heap('\xc3' + file.id_bytes(0x118) + number_bytes(1000, 8) + '\x0a');
  const Dump dump = file.dump();
  EXPECT_EQ(dump.producer(), hprof::Producer::android);
  EXPECT_EQ(size_of(dump, 0x100) + size_of(dump, 0x110), 24);
  EXPECT_EQ(size_of(dump, 0x118), 4016);
  EXPECT_EQ(dump.text_of(node_of(dump, 0x118)), std::nullopt);
}

TEST(HprofSizes, AreAsTenureStatesThem) {
  HprofBuilder file;
  file.add_class({.name = "tenure::Heap"});
  const Id type = file.add_class({.name = "app::Ratio<1/2>", .instance_size = 40});
  const Id plain = file.add_instance(type);
  const Id odd = file.add_instance(type);
  file.add_record(0x54, file.id_bytes(odd) + number_bytes(Id{5} << 30, 8));
  const Dump dump = file.dump();
  EXPECT_EQ(dump.producer(), hprof::Producer::tenure);
  EXPECT_EQ(dump.class_of(node_of(dump, plain)).name, "app::Ratio<1/2>");
  EXPECT_EQ(size_of(dump, type), 0);
  EXPECT_EQ(size_of(dump, plain), 40);
  EXPECT_EQ(size_of(dump, odd), Id{5} << 30);
}

}  // namespace
}  // namespace tenure::test
