#include "os/limits.hpp"

#include <gtest/gtest.h>
#include <sched.h>
#include <sys/resource.h>

#include <algorithm>
#include <thread>

#include "support/process.hpp"
#include "support/temporary_directory.hpp"

namespace tenure::os {
namespace {

class CgroupLimits : public testing::Test {
 protected:
  void join(std::string_view memberships) { root.write("proc/self/cgroup", memberships); }
  void set(const std::string& file, std::string_view text) { root.write("sys/fs/cgroup/" + file, text); }
  Limits limits(CgroupQuery query = {}) const { return cgroup_limits(query, root.path()); }

  test::TemporaryDirectory root;
};

TEST_F(CgroupLimits, AreAbsentWithoutControlGroups) {
  EXPECT_EQ(limits().memory, unlimited);
  EXPECT_EQ(limits().cpus, unlimited);
}

TEST_F(CgroupLimits, Version2TakesTheTightestAncestor) {
  join("0::/pods/pod/app\n");
  set("pods/memory.max", "4000\n");
  set("pods/pod/memory.max", "1000\n");
  set("pods/pod/app/memory.max", "max\n");
  set("pods/sibling/memory.max", "1\n");
  set("pods/pod/cpu.max", "max 100000\n");
  set("pods/pod/app/cpu.max", "250000 100000\n");
  EXPECT_EQ(limits().memory, 1000U);
  EXPECT_EQ(limits().cpus, 3U);
}

TEST_F(CgroupLimits, AContainerSeesItsLimitsAtTheMountPoint) {
  join("0::/\n");
  set("memory.max", "2000\n");
  set("cpu.max", "10000 100000\n");
  EXPECT_EQ(limits().memory, 2000U);
  EXPECT_EQ(limits().cpus, 1U);
}

TEST_F(CgroupLimits, Version1WinsInAHybridHierarchy) {
  join("5:cpuset:/other\n4:memory:/job/step\n3:cpuacct,cpu:/job/step\n0::/\n");
  set("memory.max", "1\n");
  set("memory/job/memory.limit_in_bytes", "3000\n");
  set("memory/job/step/memory.limit_in_bytes", "9223372036854771712\n");
  set("cpu/job/cpu.cfs_quota_us", "200000\n");
  set("cpu/job/cpu.cfs_period_us", "50000\n");
  set("cpu/job/step/cpu.cfs_quota_us", "-1\n");
  set("cpu/job/step/cpu.cfs_period_us", "100000\n");
  EXPECT_EQ(limits().memory, 3000U);
  EXPECT_EQ(limits().cpus, 4U);
}

TEST_F(CgroupLimits, AreFoundWhenOnlyASubtreeIsMounted) {
  join("4:memory:/docker/1234/service\n");
  set("memory/memory.limit_in_bytes", "5000\n");
  EXPECT_EQ(limits().memory, 5000U);
  set("memory/service/memory.limit_in_bytes", "700\n");
  EXPECT_EQ(limits().memory, 700U);
}

TEST_F(CgroupLimits, Version1TellsOfAncestorsAboveTheMount) {
  join("4:memory:/ecs/task/container\n");
  set("memory/memory.limit_in_bytes", "9223372036854771712\n");
  set("memory/memory.stat", "cache 1\nhierarchical_memory_limit 6000\nhierarchical_memsw_limit 9000\n");
  EXPECT_EQ(limits().memory, 6000U);
}

TEST_F(CgroupLimits, AGroupOutsideTheNamespaceIsNotMistakenForItsNamesake) {
  join("0::/../app\n");
  set("app/memory.max", "1\n");
  EXPECT_EQ(limits().memory, unlimited);
}

TEST_F(CgroupLimits, AreFoundAtTheEndOfALongList) {
  join("1:name=systemd:/" + std::string(4090, 'x') + "\n0::/app\n");
  set("app/memory.max", "1000\n");
  EXPECT_EQ(limits().memory, 1000U);
}

TEST_F(CgroupLimits, AreReadOnlyWhenAskedFor) {
  join("0::/\n");
  set("memory.max", "2000\n");
  set("cpu.max", "100000 100000\n");
  EXPECT_EQ(limits({.memory = false}).memory, unlimited);
  EXPECT_EQ(limits({.cpus = false}).cpus, unlimited);
}

TEST(ProcessLimits, FollowTheAffinityOfTheProcessAndNotOfOneThread) {
  cpu_set_t allowed{};
  ASSERT_EQ(sched_getaffinity(0, sizeof allowed, &allowed), 0);
  std::jthread([&] {
    cpu_set_t one_cpu{};
    CPU_SET(sched_getcpu(), &one_cpu);
    ASSERT_EQ(sched_setaffinity(0, sizeof one_cpu, &one_cpu), 0);
    EXPECT_EQ(process_limits({.cpus = false}).cpus, CPU_COUNT(&allowed));
  }).join();
}

TEST(ProcessLimits, FollowTheAddressSpaceLimit) {
  if (test::under_emulation()) GTEST_SKIP() << "The emulator ignores limits on address space";
  rlimit original{};
  ASSERT_EQ(getrlimit(RLIMIT_AS, &original), 0);
  rlimit lowered = original;
  lowered.rlim_cur = std::min(original.rlim_cur, rlim_t{1} << 60) - 1;  // leaves room for a sanitizer
  ASSERT_EQ(setrlimit(RLIMIT_AS, &lowered), 0);
  EXPECT_EQ(process_limits({}).address_space, lowered.rlim_cur);
  setrlimit(RLIMIT_AS, &original);
}

}  // namespace
}  // namespace tenure::os
