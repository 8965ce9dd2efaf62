// The index that is kept of a large dump.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <chrono>
#include <filesystem>
#include <fstream>

#include "graph/store.hpp"
#include "hprof_builder.hpp"
#include "run_command.hpp"
#include "support/temporary_directory.hpp"

namespace tenure::test {
namespace {

namespace fs = std::filesystem;
using testing::HasSubstr;
using testing::IsEmpty;

class KeptIndex : public testing::Test {
 protected:
  [[nodiscard]] std::vector<fs::path> indexes() const {
    std::error_code absent;
    return {fs::directory_iterator(cache, absent), fs::directory_iterator()};
  }

  static void overwrite(const fs::path& file, std::uintmax_t offset, std::string_view bytes) {
    std::fstream stream(file, std::ios::in | std::ios::out | std::ios::binary);
    stream.seekp(static_cast<std::streamoff>(offset)) << bytes;
  }

  // Returns whether the arrays had to be built. One is mapped, and one is small enough to be read.
  [[nodiscard]] bool builds_for(const std::string& input) const {
    graph::Store store(cache, [input] { return input; });
    graph::Buffer<std::uint64_t> large;
    graph::Buffer<char> small;
    bool was_built = false;
    const auto build = [&] {
      was_built = true;
      large = graph::Buffer<std::uint64_t>(300'001);
      large[300'000] = input.size();
      small = graph::Buffer<char>(input.size());
      std::ranges::copy(input, small.begin());
    };
    store.provide("arrays", build, small, large);
    store.finish();
    EXPECT_EQ(store.failure(), std::nullopt);
    EXPECT_EQ(large.size(), 300'001);
    EXPECT_EQ(large[300'000], input.size());
    EXPECT_EQ(std::string(small.begin(), small.end()), input);
    return was_built;
  }

  // Returns the offset of the static's id, which can be changed to that of `other_id`.
  std::size_t write_large_dump() {
    HprofBuilder file;
    const Id large = file.add_primitive_array(HprofBuilder::int8, std::string(33 << 20, '\0'));
    other_id = file.id_bytes(file.add_primitive_array(HprofBuilder::int8, "small"));
    file.add_class({.name = "app/Main", .statics = {{"data", HprofBuilder::object, large}}});
    file.write(dump);
    return file.bytes().rfind(file.id_bytes(large));
  }

  [[nodiscard]] CommandResult leaks(std::vector<std::string> words = {}) const {
    words.insert(words.begin(), {"env", "XDG_CACHE_HOME=" + folder.path(), TENURE_COMMAND, "leaks", dump});
    return run_program(words);
  }

  TemporaryDirectory folder;
  fs::path cache = folder.path("tenure");
  std::string dump = folder.path("heap.hprof");
  std::string other_id;
};

TEST_F(KeptIndex, ServesOnlyTheSameInputAndOnlyItsOwner) {
  EXPECT_TRUE(builds_for("one"));
  EXPECT_FALSE(builds_for("one"));
  EXPECT_TRUE(builds_for("other"));
  EXPECT_EQ(fs::status(cache).permissions(), fs::perms::owner_all);
  EXPECT_EQ(fs::status(indexes().at(0)).permissions(), fs::perms::owner_read | fs::perms::owner_write);
}

TEST_F(KeptIndex, IsBuiltAgainAfterAnyDamage) {
  ASSERT_TRUE(builds_for("one"));
  const fs::path index = indexes().at(0);
  const std::uintmax_t size = fs::file_size(index);
  for (const std::uintmax_t offset : {std::uintmax_t{0}, size * 3 / 4, size - 30, size - 12}) {
    overwrite(index, offset, "\x7f");
    EXPECT_TRUE(builds_for("one")) << offset;
    fs::resize_file(index, offset);
    EXPECT_TRUE(builds_for("one")) << offset;
  }
  EXPECT_FALSE(builds_for("one"));
}

TEST_F(KeptIndex, OldOnesGoAndOtherFilesStay) {
  ASSERT_TRUE(builds_for("one"));
  const auto add = [&](const char* name, std::uintmax_t size, int hours_old) {
    std::ofstream(cache / name).put('x');
    fs::resize_file(cache / name, size);
    fs::last_write_time(cache / name, fs::file_time_type::clock::now() - std::chrono::hours(hours_old));
    return cache / name;
  };
  const fs::path fits = add("a.index", std::uintmax_t{3} << 30, 1);
  const fs::path too_much = add("b.index", std::uintmax_t{2} << 30, 2);
  const fs::path foreign = add("notes.txt", 1, 1000);
  ASSERT_TRUE(builds_for("two"));
  EXPECT_TRUE(fs::exists(fits) && fs::exists(foreign));
  EXPECT_FALSE(fs::exists(too_much));

  const fs::path expired = add("c.index", 1, 8 * 24);
  ASSERT_TRUE(builds_for("three"));
  EXPECT_FALSE(fs::exists(expired));
}

TEST_F(KeptIndex, GivesTheSameReportUntilAByteOfTheDumpChanges) {
  const std::size_t offset = write_large_dump();
  const CommandResult unindexed = leaks({"--no-index"});
  EXPECT_THAT(unindexed.out, HasSubstr("1 leak suspect"));
  EXPECT_THAT(indexes(), IsEmpty());
  for (int run = 0; run < 2; ++run) {
    EXPECT_EQ(leaks().out, unindexed.out);
    EXPECT_EQ(indexes().size(), 1);
  }
  const auto written = fs::last_write_time(dump);
  overwrite(dump, offset, other_id);
  fs::last_write_time(dump, written);
  EXPECT_THAT(leaks().out, HasSubstr("No leak suspects"));
}

TEST_F(KeptIndex, IsDoneWithoutWhereItCannotBeKept) {
  write_large_dump();
  const std::string expected = leaks({"--no-index"}).out;
  const CommandResult limited =
      run_program({"sh", "-c", R"((ulimit -f 0; XDG_CACHE_HOME=$0 "$1" leaks "$2" 2>&1) | cat)",
                   folder.path(), TENURE_COMMAND, dump});
  EXPECT_THAT(limited.out, testing::AllOf(HasSubstr(expected), HasSubstr("File too large")));
  EXPECT_THAT(indexes(), IsEmpty());

  fs::permissions(cache, fs::perms::all);
  const CommandResult shared = leaks();
  EXPECT_EQ(shared.status, 0);
  EXPECT_EQ(shared.out, expected);
  EXPECT_THAT(shared.err, HasSubstr("other users have access"));
  EXPECT_THAT(indexes(), IsEmpty());
}

}  // namespace
}  // namespace tenure::test
