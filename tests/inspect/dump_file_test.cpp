// When and how a dump's file appears. tool/tenure_dump_test.cpp checks what is in it.
#include <fcntl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include <filesystem>
#include <string>
#include <vector>

#include <gmock/gmock.h>

#include "support/heap_fixture.hpp"
#include "support/process.hpp"
#include "support/temporary_directory.hpp"

namespace tenure::test {
namespace {

namespace fs = std::filesystem;
using testing::AllOf;
using testing::ElementsAre;
using testing::EndsWith;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::StartsWith;

constexpr int list_length = 100'000;  // several buffers of output

class DumpFile : public HeapTest {
 protected:
  std::vector<std::string> files() const {
    std::vector<std::string> names;
    for (const auto& entry : fs::directory_iterator(directory.path()))
      names.push_back(entry.path().filename());
    return names;
  }

  bool is_whole_dump(const std::string& name) const {
    const std::string bytes = directory.read(name);
    return bytes.starts_with("JAVA PROFILE 1.0.2") && bytes.ends_with('\x2c' + std::string(8, '\0'));
  }

  static std::string error_of_dump_to(const std::string& path) {
    try {
      dump_heap(path);
    } catch (const fs::filesystem_error& error) {
      return error.what();
    }
    return "no error";
  }

  // `failing_dump` writes to `file` and returns the error.
  void expect_failure_to_lose_nothing(const std::string& cause,
                                      const std::function<std::string()>& failing_dump) {
    start_heap();
    const Root list = make_list(list_length);
    directory.write("heap.hprof", "earlier");
    EXPECT_THAT(failing_dump(), AllOf(HasSubstr("cannot write a heap dump: " + cause), HasSubstr(file)));
    EXPECT_EQ(directory.read("heap.hprof"), "earlier");
    EXPECT_THAT(files(), ElementsAre("heap.hprof"));

    collect_and_reuse();
    EXPECT_TRUE(is_intact_list(list.get(), list_length));
    dump_heap(file);
    EXPECT_TRUE(is_whole_dump("heap.hprof"));
  }

  // The dump's file gets the lowest free descriptor, and is open by the time that its collection asks for
  // roots.
  std::string dump_diverted_to(const char* device) const {
    const int diversion = ::open(device, O_WRONLY | O_CLOEXEC);
    const int descriptor = ::dup(diversion);
    ::close(descriptor);
    const RootSource divert("divert", [&](Tracer&) { ::dup2(diversion, descriptor); });
    const std::string error = error_of_dump_to(file);
    ::close(diversion);
    return error;
  }

  void start_dumping_heap(const std::string& path) {
    start_heap("-Xmx8m -XX:+HeapDumpOnOutOfMemoryError -XX:HeapDumpPath=\"" + path + '"');
  }

  static void run_out_of_memory() { EXPECT_THROW(make_blocks(64 * mib), OutOfMemory); }

  const TemporaryDirectory directory;
  const std::string file = directory.path("heap.hprof");
  const std::string process = std::to_string(::getpid());
};

TEST_F(DumpFile, IsNamedByAPathOrByAnyText) {
  start_heap();
  dump_heap(fs::path(directory.path("path")));
  dump_heap(directory.path("pointer").c_str());
  dump_heap(std::string_view(directory.path("view, and more")).substr(0, directory.path("view").size()));
  EXPECT_THAT(files(), testing::UnorderedElementsAre("path", "pointer", "view"));
}

TEST_F(DumpFile, IsPrivateEvenWhereItReplacesAPublicOne) {
  start_heap();
  directory.write("heap.hprof", "earlier");
  fs::permissions(file, fs::perms::all);
  const mode_t mask = ::umask(0);
  dump_heap(file);
  ::umask(mask);
  EXPECT_TRUE(is_whole_dump("heap.hprof"));
  EXPECT_EQ(fs::status(file).permissions(), fs::perms::owner_read | fs::perms::owner_write);
  EXPECT_THAT(files(), ElementsAre("heap.hprof"));
}

TEST_F(DumpFile, DoesNotAppearBeforeItIsWhole) {
  start_heap();
  int looks = 0;
  int sightings = 0;
  const RootSource onlooker("onlooker", [&](Tracer&) {
    ++looks;
    sightings += ::access(file.c_str(), F_OK) == 0;
  });
  dump_heap(file);
  EXPECT_GT(looks, 0);
  EXPECT_EQ(sightings, 0);
}

TEST_F(DumpFile, ASymbolicLinkStaysOne) {
  start_heap();
  directory.write("target", "earlier");
  fs::create_symlink("target", file);
  dump_heap(file);
  EXPECT_TRUE(fs::is_symlink(file));
  EXPECT_TRUE(is_whole_dump("target"));
}

TEST_F(DumpFile, ABadPathIsRefusedBeforeCollecting) {
  start_heap();
  ASSERT_EQ(::mkfifo(file.c_str(), 0600), 0);
  EXPECT_THAT(error_of_dump_to(file), HasSubstr("over a device, pipe or socket"));
  EXPECT_THAT(error_of_dump_to(directory.path()), HasSubstr("Is a directory"));
  EXPECT_THAT(error_of_dump_to(directory.path("missing/heap.hprof")), HasSubstr("No such file or directory"));
  EXPECT_THAT(error_of_dump_to(directory.path(std::string(300, 'n'))), HasSubstr("File name too long"));
  EXPECT_THAT(error_of_dump_to(""), HasSubstr("No such file or directory"));
  EXPECT_EQ(stats().full_collections, 0U);
  EXPECT_THAT(files(), ElementsAre("heap.hprof"));
}

TEST_F(DumpFile, AFullDiskLosesNothing) {
  expect_failure_to_lose_nothing("No space left on device", [&] { return dump_diverted_to("/dev/full"); });
}

// /dev/null takes every write, and then fails fsync.
TEST_F(DumpFile, AFailureToSyncLosesNothing) {
  expect_failure_to_lose_nothing("Invalid argument", [&] { return dump_diverted_to("/dev/null"); });
}

// The write that crosses the limit is cut short, and the next raises SIGXFSZ.
TEST_F(DumpFile, AWriteThatFailsHalfwayLosesNothing) {
  expect_failure_to_lose_nothing("File too large", [&] {
    rlimit usual{};
    ::getrlimit(RLIMIT_FSIZE, &usual);
    const rlimit low{1500 * kib, usual.rlim_max};
    ::setrlimit(RLIMIT_FSIZE, &low);
    const std::string error = error_of_dump_to(file);
    ::setrlimit(RLIMIT_FSIZE, &usual);
    return error;
  });
}

TEST_F(DumpFile, OutOfMemoryWritesNoneUnlessAsked) {
  start_heap("-Xmx8m -XX:HeapDumpPath=" + file);
  run_out_of_memory();
  EXPECT_THAT(files(), IsEmpty());
}

TEST_F(DumpFile, OnlyTheFirstOutOfMemoryWritesOne) {
  start_dumping_heap(directory.path("my %p.hprof"));
  const std::string name = "my " + process + ".hprof";
  const StderrReader errors;
  run_out_of_memory();
  EXPECT_THAT(errors.wait_for_line(), HasSubstr("Dumping heap to " + directory.path(name)));
  EXPECT_THAT(errors.wait_for_line(), EndsWith("Heap dump file created"));
  EXPECT_TRUE(is_whole_dump(name));
  EXPECT_EQ(fs::status(directory.path(name)).permissions(), fs::perms::owner_read | fs::perms::owner_write);

  fs::remove(directory.path(name));
  run_out_of_memory();
  EXPECT_THAT(files(), IsEmpty());
}

TEST_F(DumpFile, InADirectoryItIsNamedAfterTheProcess) {
  start_dumping_heap(directory.path());
  EXPECT_THROW(make_array<char>(std::size_t{1} << 50), OutOfMemory);
  EXPECT_THAT(files(), ElementsAre("tenure_pid" + process + ".hprof"));
}

TEST_F(DumpFile, OutOfMemoryReplacesNoFileAndIsStillThrown) {
  start_dumping_heap(file);
  directory.write("heap.hprof", "earlier");
  const StderrReader errors;
  run_out_of_memory();
  EXPECT_THAT(errors.wait_for_line(), StartsWith("tenure: "));
  EXPECT_THAT(errors.wait_for_line(), HasSubstr("cannot write a heap dump: File exists"));
  EXPECT_EQ(directory.read("heap.hprof"), "earlier");
  EXPECT_TRUE(is_intact_list(make_list(1000).get(), 1000));
}

}  // namespace
}  // namespace tenure::test
