// `tenure show` on dumps from a JVM, from Tenure, and made by hand as Android's.
#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <tenure/tenure.hpp>

#include "hprof_builder.hpp"
#include "jvm_dump.hpp"

namespace library {

struct Catalogue {
  tenure::Vector<tenure::Field<tenure::String>> titles;
  tenure::HashMap<tenure::Field<tenure::String>, tenure::Field<tenure::String>> authors;
  tenure::Field<tenure::LruCache<tenure::Field<tenure::String>, tenure::String>> recent;
  TENURE_FIELDS(titles, authors, recent)
};

}  // namespace library

namespace tenure::test {
namespace {

using nlohmann::json;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::UnorderedElementsAre;

class Show : public JvmDump {
 protected:
  [[nodiscard]] json show(const std::string& target, std::vector<std::string> options = {}) const {
    options.insert(options.begin(), {"show", "--json", dump, target});
    const CommandResult result = run_tenure(options);
    EXPECT_EQ(result.status, 0) << result.err;
    return json::parse(result.out);
  }

  // Each as "KEY=VALUE" or "VALUE".
  static std::vector<std::string> entries_in(const json& view) {
    const auto text_of = [](const json& value) -> std::string {
      return value.is_object() ? value["summary"] : value;
    };
    std::vector<std::string> entries;
    for (const json& entry : view["entries"])
      entries.push_back((entry.contains("key") ? text_of(entry["key"]) + "=" : "") + text_of(entry["value"]));
    return entries;
  }

  void expect_in_each(const std::string& target, std::size_t count,
                      const std::vector<std::string>& expected) {
    const json all = show(target, {"--top", "100"});
    ASSERT_EQ(all["entries"].size(), count);
    for (const json& entry : all["entries"]) {
      const json view = show(entry["value"]["id"], {"--top", "100"});
      EXPECT_THAT(entries_in(view), testing::UnorderedElementsAreArray(expected)) << view["class"];
      EXPECT_EQ(view["entry_count"], expected.size()) << view["class"];
    }
  }
};

TEST_F(Show, TheJdksCollections) {
  ASSERT_EQ(run_scenario("Containers").status, 0);
  expect_in_each("Containers.lists", 26, {R"("a")", R"("b")"});
  expect_in_each("Containers.maps", 11, {R"("a"=1)", R"("b"=2)"});
  std::vector<std::string> colliding;
  for (int i = 0; i < 40; ++i) colliding.push_back("{number=" + std::to_string(i) + "}=" + std::to_string(i));
  expect_in_each("Containers.trees", 2, colliding);
  EXPECT_THAT(entries_in(show("Containers.letters")), ElementsAre("GREEN='g'"));
  EXPECT_THAT(entries_in(show("Containers.ratios")), ElementsAre("0.1", "nan"));
  EXPECT_THAT(entries_in(show("Containers.ratios", {"--skip", "1"})), ElementsAre("nan"));
}

TEST_F(Show, FieldsTextAndHolders) {
  ASSERT_EQ(run_scenario("Containers").status, 0);
  const json books = show("Containers.books");
  EXPECT_THAT(entries_in(books), ElementsAre(testing::AllOf(HasSubstr("shelf=7"), HasSubstr("colour=GREEN"),
                                                            testing::EndsWith("}=\"日本\""))));
  EXPECT_EQ(books["referrers"][0]["reference"], "static Containers.books");
  EXPECT_EQ(books["chain"]["steps"].back()["reference"], "books");
  EXPECT_EQ(books["retained_classes"][0]["largest"]["class"], "byte[]");
  EXPECT_EQ(show(books["entries"][0]["key"]["id"].get<std::string>() + ".title")["text"], "Größe\x1b");

  EXPECT_THAT(run_tenure({"show", dump, "Containers.books"}).out, HasSubstr("title=\"Größe\\u001b\""));
  EXPECT_THAT(run_tenure({"show", dump, "Containers"}).out, HasSubstr("\n  largest = 9223372036854775807\n"));
  EXPECT_THAT(run_tenure({"show", dump, "Containers.lists", "--top", "2", "--skip", "3"}).out,
              testing::ContainsRegex("Entries: 26\n  .3. java.util.LinkedList .*\n  .4. .*\n  ... 21 more"));
  EXPECT_EQ(show("Colliding")["instance_count"], 80);

  for (const auto& [target, message] : {std::pair("Containers.bookz", "Containers has no field bookz"),
                                        {"Containers.largest", "has no object in its field largest"},
                                        {"Nothing.here", "no class that starts Nothing.here"}}) {
    const CommandResult result = run_tenure({"show", dump, target});
    EXPECT_EQ(result.status, 2);
    EXPECT_THAT(result.err, HasSubstr(message));
  }
}

TEST_F(Show, AndroidsMaps) {
  using enum HprofBuilder::Type;
  HprofBuilder file("1.0.3", 4);
  const Id array = file.add_class({.name = "java.lang.Object[]"});
  const Id string = file.add_class({.name = "java.lang.String", .fields = {{"value"}}});
  const auto text = [&](const char* value) {
    return file.add_instance(string, {{"value", file.add_primitive_array(int8, value)}});
  };
  const Id deleted = text("deleted");
  const Id map = file.add_instance(
      file.add_class({.name = "android.util.ArrayMap", .fields = {{"mArray"}, {"mSize", int32}}}),
      {{"mArray", file.add_object_array(array, {text("k"), text("v"), 0, 0})}, {"mSize", 1}});
  const Id sparse = file.add_instance(
      file.add_class({.name = "android.util.SparseArray",
                      .fields = {{"mKeys"}, {"mValues"}, {"mSize", int32}},
                      .statics = {{"DELETED", object, deleted}}}),
      {{"mKeys",
        file.add_primitive_array(int32, number_bytes(5, 4) + number_bytes(9, 4) + number_bytes(0, 4))},
       {"mValues", file.add_object_array(array, {deleted, text("nine"), 0})},
       {"mSize", 2}});
  file.add_class({.name = "app.Main", .statics = {{"map", object, map}, {"sparse", object, sparse}}});
  file.write(dump);
  EXPECT_THAT(entries_in(show("Main.map")), ElementsAre(R"("k"="v")"));
  EXPECT_THAT(entries_in(show("app.Main.sparse")), ElementsAre(R"(9="nine")"));
}

TEST_F(Show, TenuresContainers) {
  const Heap heap;
  const Root catalogue = make<library::Catalogue>();
  catalogue->recent = make<LruCache<Field<String>, String>>(10);
  for (const auto& [title, author] :
       {std::pair("Emma", "Austen"), {"Ulysses", "Joyce"}, {"Kim", "Kipling"}}) {
    catalogue->titles.push_back(make_string(title));
    catalogue->authors.insert_or_assign(title, make_string(author));
    catalogue->recent->put(title, make_string(author));
  }
  dump_heap(dump);

  const std::string id = show("Catalogue")["instances"][0]["id"];
  EXPECT_THAT(entries_in(show(id + ".titles")), ElementsAre(R"("Emma")", R"("Ulysses")", R"("Kim")"));
  for (const char* map : {".authors", ".recent"}) {
    EXPECT_THAT(entries_in(show(id + map)),
                UnorderedElementsAre(R"("Emma"="Austen")", R"("Ulysses"="Joyce")", R"("Kim"="Kipling")"));
  }
}

}  // namespace
}  // namespace tenure::test
