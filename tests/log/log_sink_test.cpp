#include "log/log_sink.hpp"

#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <unistd.h>

#include <filesystem>
#include <stdexcept>

#include "os/host_name.hpp"
#include "support/temporary_directory.hpp"

namespace tenure::internal {
namespace {

namespace fs = std::filesystem;

class LogSinkTest : public testing::Test {
 protected:
  LogSink open(std::string_view name, LogRotation rotation = {}) const {
    return {{LogDestination::Kind::file, directory.path(name)}, rotation};
  }

  test::TemporaryDirectory directory;
};

TEST_F(LogSinkTest, KeepsEarlierLogs) {
  for (const char* run : {"first", "second", "third"}) open("gc.log").write(run);
  EXPECT_EQ(directory.read("gc.log.0"), "first");
  EXPECT_EQ(directory.read("gc.log.1"), "second");
  EXPECT_EQ(directory.read("gc.log"), "third");
}

TEST_F(LogSinkTest, ReplacesTheOldestArchiveOnceAllNumbersAreTaken) {
  for (const char* name : {"gc.log", "gc.log.0", "gc.log.1", "gc.log.2"}) directory.write(name, name);
  fs::last_write_time(directory.path("gc.log.1"), fs::file_time_type::clock::now() - std::chrono::hours(1));
  open("gc.log", {.file_count = 3});
  EXPECT_EQ(directory.read("gc.log.0"), "gc.log.0");
  EXPECT_EQ(directory.read("gc.log.1"), "gc.log");
  EXPECT_EQ(directory.read("gc.log.2"), "gc.log.2");
}

TEST_F(LogSinkTest, OverwritesWhenAskedToKeepNone) {
  directory.write("gc.log", "an earlier run");
  open("gc.log", {.file_count = 0, .file_size = 1}).write("new");
  EXPECT_EQ(directory.read("gc.log"), "new");
  EXPECT_FALSE(directory.has("gc.log.0"));
}

TEST_F(LogSinkTest, RotatesBySize) {
  LogSink sink = open("gc.log", {.file_count = 2, .file_size = 4});
  for (const char* line : {"a\n", "b\n", "c\n", "d\n", "e\n", "f\n", "g\n"}) sink.write(line);
  EXPECT_EQ(directory.read("gc.log.1"), "c\nd\n");
  EXPECT_EQ(directory.read("gc.log.0"), "e\nf\n");
  EXPECT_EQ(directory.read("gc.log"), "g\n");
}

TEST_F(LogSinkTest, PadsArchiveNumbers) {
  open("gc.log", {.file_count = 11, .file_size = 1}).write("a");
  EXPECT_EQ(directory.read("gc.log.00"), "a");
}

TEST_F(LogSinkTest, AppendsThroughALinkAndLeavesItInPlace) {
  directory.write("target", "old ");
  fs::create_symlink(directory.path("target"), directory.path("link"));
  open("link", {.file_size = 1}).write("new");
  EXPECT_EQ(directory.read("target"), "old new");
  EXPECT_TRUE(fs::is_symlink(directory.path("link")));
}

TEST_F(LogSinkTest, ExpandsPlaceholders) {
  open("gc-%p-%t-%hn-%");
  EXPECT_THAT(fs::directory_iterator(directory.path())->path().filename().string(),
              testing::MatchesRegex("gc-" + std::to_string(getpid()) + "-2[-0-9]{9}_[-0-9]{8}-" +
                                    os::host_name().data() + "-%"));
}

TEST_F(LogSinkTest, AFileThatCannotBeOpenedIsAnError) {
  EXPECT_THAT([&] { open("missing/gc.log"); },
              testing::ThrowsMessage<std::invalid_argument>("-Xlog: Error opening log file '" +
                                                            directory.path("missing/gc.log") +
                                                            "': No such file or directory"));
}

}  // namespace
}  // namespace tenure::internal
