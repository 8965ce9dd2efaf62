// Descriptors that dead objects hold.
#include <fcntl.h>
#include <sys/resource.h>
#include <unistd.h>

#include <thread>
#include <vector>

#include "support/heap_fixture.hpp"
#include "support/process.hpp"

namespace tenure::test {
namespace {

struct Descriptor {
  int number = ::open("/dev/null", O_RDONLY | O_CLOEXEC);
};

struct Destroyed : Descriptor {
  ~Destroyed() { ::close(number); }
};

struct Finalized : Descriptor, Finalizable {
  void finalize() const { ::close(number); }
};

class Descriptors : public HeapTest {
 protected:
  Descriptors() { ::getrlimit(RLIMIT_NOFILE, &usual_); }
  ~Descriptors() override {
    end_heap();
    ::setrlimit(RLIMIT_NOFILE, &usual_);
  }

  void start_with_limit(rlim_t limit, const std::string& flags = "") {
    const rlimit lower{limit, usual_.rlim_max};
    ASSERT_EQ(::setrlimit(RLIMIT_NOFILE, &lower), 0);
    start_heap("-XX:-VerifyHeap " + flags);
  }

  // The last `kept` stay open.
  template <class File>
  static void open_many(std::size_t kept) {
    std::vector<Root<File>> files(kept + 1);
    for (std::size_t index = 0; index < 10'000; ++index)
      ASSERT_GE((files[index % files.size()] = make<File>())->number, 0) << index;
  }

 private:
  rlimit usual_{};
};

TEST_F(Descriptors, AreClosedInTimeByDestructors) {
  start_with_limit(1024);
  for (int count = 0; count < 100'000; ++count) make<Mortal>(deaths);  // so that looks are far apart
  open_many<Destroyed>(0);
  if (under_thread_sanitizer) return;  // whose own memory causes collections
  EXPECT_EQ(stats().full_collections, 0U);
}

TEST_F(Descriptors, AreClosedInTimeWhenEachObjectHasSeveral) {
  start_with_limit(1024);
  for (int count = 0; count < 2000; ++count) ASSERT_GE((make<std::array<Destroyed, 8>>()->back().number), 0);
}

TEST_F(Descriptors, AreClosedInTimeByFinalizers) {
  start_with_limit(1024);
  open_many<Finalized>(0);
}

TEST_F(Descriptors, AreClosedInTimeByCleaners) {
  start_with_limit(1024);
  for (int count = 0; count < 10'000; ++count) {
    const Root file = make<Descriptor>();
    ASSERT_GE(file->number, 0);
    Cleaner::create(file, [number = file->number] { ::close(number); });
  }
}

TEST_F(Descriptors, AreClosedInTimeWhenTheirObjectsAreOld) {
  start_with_limit(1024, "-XX:+AlwaysTenure");
  const Root ballast = make_blocks(8 * mib);
  open_many<Destroyed>(300);
}

TEST_F(Descriptors, AreClosedInTimeWhenFewAreFree) {
  start_with_limit(128);
  open_many<Destroyed>(90);
}

TEST_F(Descriptors, AreClosedInTimeOnSeveralThreads) {
  start_with_limit(1024);
  std::vector<std::jthread> threads(4);
  for (std::jthread& thread : threads) thread = std::jthread([] { open_many<Destroyed>(10); });
}

TEST_F(Descriptors, ThoseInUseCauseFewCollections) {
  if (under_thread_sanitizer) GTEST_SKIP() << "The sanitizer's own memory would count";
  start_with_limit(1024);
  std::vector<Root<Destroyed>> files(900);
  for (Root<Destroyed>& file : files) file = make<Destroyed>();
  for (int count = 0; count < 100'000; ++count) make<Mortal>(deaths);
  EXPECT_LE(stats().young_collections + stats().full_collections, 16U);
}

}  // namespace
}  // namespace tenure::test
