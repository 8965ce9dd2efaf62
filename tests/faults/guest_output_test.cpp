// A write of Tenure's that fails raises no signal, and leaves the host's own as they were.
#include <sys/resource.h>

#include <csignal>
#include <filesystem>

#include <gmock/gmock.h>

#include "os/report.hpp"
#include "support/heap_fixture.hpp"
#include "support/process.hpp"
#include "support/temporary_directory.hpp"

namespace tenure::test {
namespace {

enum class HostsSignal : std::uint8_t { fatal, blocked, pending };

class FailedWrite : public HeapTest, public testing::WithParamInterface<HostsSignal> {
 protected:
  static void expect_signal_untouched_by(int signal, const std::function<void()>& write) {
    sigset_t signals;
    ::sigemptyset(&signals);
    ::sigaddset(&signals, signal);
    std::signal(signal, SIG_DFL);
    ::pthread_sigmask(GetParam() == HostsSignal::fatal ? SIG_UNBLOCK : SIG_BLOCK, &signals, nullptr);
    if (GetParam() == HostsSignal::pending) std::raise(signal);

    write();

    ::sigpending(&signals);
    EXPECT_EQ(::sigismember(&signals, signal) == 1, GetParam() == HostsSignal::pending);
    ::pthread_sigmask(SIG_BLOCK, nullptr, &signals);
    EXPECT_EQ(::sigismember(&signals, signal) == 1, GetParam() != HostsSignal::fatal);
    EXPECT_EQ(std::signal(signal, SIG_DFL), SIG_DFL);
  }

  static void point_at_closed_pipe(int descriptor) {
    const Pipe pipe;
    ::dup2(pipe.write_end(), descriptor);
  }

  static void limit_file_size(rlim_t bytes) {
    const rlimit limit{.rlim_cur = bytes, .rlim_max = bytes};
    ASSERT_EQ(::setrlimit(RLIMIT_FSIZE, &limit), 0);
  }

  TemporaryDirectory folder;
};

TEST_P(FailedWrite, OfTheLogToAClosedPipe) {
  EXPECT_PASSES_IN_CHILD({
    start_heap("-Xlog:gc");
    point_at_closed_pipe(STDOUT_FILENO);
    const StderrReader errors;
    expect_signal_untouched_by(SIGPIPE, collect);
    EXPECT_THAT(errors.wait_for_line(), testing::HasSubstr("cannot write the GC log: Broken pipe"));
  });
}

TEST_P(FailedWrite, OfAWarningToAClosedPipe) {
  EXPECT_PASSES_IN_CHILD({
    point_at_closed_pipe(STDERR_FILENO);
    expect_signal_untouched_by(SIGPIPE, [] { os::warn("nobody reads this"); });
  });
}

TEST_P(FailedWrite, OfTheLogPastTheFileSizeLimit) {
  EXPECT_PASSES_IN_CHILD({
    start_heap("-Xlog:gc:file=" + folder.path("log"));
    const StderrReader errors;
    limit_file_size(std::filesystem::file_size(folder.path("log")) + 10);
    expect_signal_untouched_by(SIGXFSZ, collect);
    EXPECT_THAT(errors.wait_for_line(), testing::HasSubstr("File too large"));
  });
}

TEST_P(FailedWrite, OfADumpPastTheFileSizeLimit) {
  EXPECT_PASSES_IN_CHILD({
    start_heap();
    const Root blocks = make_blocks(mib);
    limit_file_size(4 * kib);
    expect_signal_untouched_by(
        SIGXFSZ, [&] { EXPECT_THROW(dump_heap(folder.path("dump")), std::filesystem::filesystem_error); });
  });
}

INSTANTIATE_TEST_SUITE_P(Each, FailedWrite,
                         testing::Values(HostsSignal::fatal, HostsSignal::blocked, HostsSignal::pending));

}  // namespace
}  // namespace tenure::test
