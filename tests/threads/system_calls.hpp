// Blocking system calls on descriptors of their own. Each is made once, with no retry, and expects the result
// that it would have in a program without a collector.
#pragma once

#include <linux/futex.h>
#include <poll.h>
#include <sys/epoll.h>
#include <sys/random.h>
#include <sys/select.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <chrono>
#include <cstddef>
#include <cstring>
#include <string>
#include <thread>
#include <vector>

#include "support/process.hpp"

namespace tenure::test {

class SocketPair {
 public:
  SocketPair() { EXPECT_EQ(::socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends_.data()), 0); }
  ~SocketPair() {
    for (const int end : ends_) ::close(end);
  }
  SocketPair(const SocketPair&) = delete;
  SocketPair& operator=(const SocketPair&) = delete;

  int read_end() const { return ends_[0]; }
  int write_end() const { return ends_[1]; }

 private:
  std::array<int, 2> ends_{};
};

// Calls that wait for something that never happens. Each returns whether it reported a timeout.
class Timeouts {
 public:
  using Time = std::chrono::microseconds;

  struct Kind {
    const char* name;
    bool (Timeouts::*wait)(Time) const;
    Time resolution;  // its timeout is a multiple of this
    Time tolerance{};
  };

  Timeouts() {
    epoll_event event{.events = EPOLLIN, .data = {}};
    EXPECT_EQ(::epoll_ctl(epoll_, EPOLL_CTL_ADD, quiet_.read_end(), &event), 0);
  }
  ~Timeouts() { ::close(epoll_); }
  Timeouts(const Timeouts&) = delete;
  Timeouts& operator=(const Timeouts&) = delete;

  // Returns how long the call took.
  std::chrono::nanoseconds expect_timeout(const Kind& kind, Time time) const {
    const auto start = std::chrono::steady_clock::now();
    EXPECT_TRUE((this->*kind.wait)(time)) << kind.name << ": " << std::strerror(errno);
    const std::chrono::nanoseconds taken = std::chrono::steady_clock::now() - start;
    EXPECT_GE(taken, time - kind.tolerance) << kind.name;
    return taken;
  }

  bool nanosleep(Time time) const {
    const timespec timeout = as_timespec(time);
    return ::nanosleep(&timeout, nullptr) == 0;
  }

  bool poll(Time time) const {
    pollfd readable{.fd = quiet_.read_end(), .events = POLLIN, .revents = 0};
    return ::poll(&readable, 1, as_milliseconds(time)) == 0;
  }

  bool ppoll(Time time) const {
    pollfd readable{.fd = quiet_.read_end(), .events = POLLIN, .revents = 0};
    const timespec timeout = as_timespec(time);
    return ::ppoll(&readable, 1, &timeout, nullptr) == 0;
  }

  bool select(Time time) const {
    fd_set readable;
    FD_ZERO(&readable);
    FD_SET(quiet_.read_end(), &readable);
    timeval timeout = as_timeval(time);
    return ::select(quiet_.read_end() + 1, &readable, nullptr, nullptr, &timeout) == 0;
  }

  bool epoll_wait(Time time) const {
    epoll_event event{};
    return ::epoll_wait(epoll_, &event, 1, as_milliseconds(time)) == 0;
  }

  bool futex(Time time) const {
    const int word = 0;
    const timespec timeout = as_timespec(time);
    return ::syscall(SYS_futex, &word, FUTEX_WAIT_PRIVATE, 0, &timeout) == -1 && errno == ETIMEDOUT;
  }

  bool timed_read(Time time) const {
    const timeval timeout = as_timeval(std::max(time, Time(1)));  // zero would mean for ever
    ::setsockopt(quiet_.read_end(), SOL_SOCKET, SO_RCVTIMEO, &timeout, sizeof timeout);
    char byte = 0;
    return ::read(quiet_.read_end(), &byte, 1) == -1 && errno == EAGAIN;
  }

  // A socket counts its timeout in ticks, from a clock that may lag.
  static constexpr std::array<Kind, 7> kinds() {
    return {{{"nanosleep", &Timeouts::nanosleep, Time(1)},
             {"ppoll", &Timeouts::ppoll, Time(1)},
             {"select", &Timeouts::select, Time(1)},
             {"futex", &Timeouts::futex, Time(1)},
             {"poll", &Timeouts::poll, Time(1000)},
             {"epoll_wait", &Timeouts::epoll_wait, Time(1000)},
             {"timed_read", &Timeouts::timed_read, Time(1000), Time(50'000)}}};
  }

 private:
  static int as_milliseconds(Time time) { return static_cast<int>(time.count() / 1000); }
  static timeval as_timeval(Time time) { return {time.count() / 1'000'000, time.count() % 1'000'000}; }
  static timespec as_timespec(Time time) {
    return {time.count() / 1'000'000, time.count() % 1'000'000 * 1000};
  }

  SocketPair quiet_;
  int epoll_ = ::epoll_create1(EPOLL_CLOEXEC);
};

// Calls that move more than a pipe or a socket holds, so that they block when part is done. The threads at
// the other ends never use the heap.
class Transfers {
 public:
  static constexpr std::size_t kind_count = 7;

  Transfers() = default;
  ~Transfers() {
    pipe_.write(end_mark);
    EXPECT_EQ(::write(outgoing_.write_end(), end_mark, 1), 1);
    ::shutdown(incoming_.read_end(), SHUT_RDWR);
  }
  Transfers(const Transfers&) = delete;
  Transfers& operator=(const Transfers&) = delete;

  void expect_whole(std::size_t kind) {
    EXPECT_EQ(transfer(kind), std::ssize(message_)) << "transfer " << kind << ": " << std::strerror(errno);
  }

 private:
  static constexpr const char* end_mark = "\xff";
  static constexpr std::size_t period = 251;  // a prime, so that a piece that is repeated or left out shows
  static constexpr std::size_t size = 1200 * period;

  static std::string make_message() {
    std::string message(size, 0);
    for (std::size_t index = 0; index < size; ++index) message[index] = static_cast<char>(index % period);
    return message;
  }

  ssize_t transfer(std::size_t kind) {
    const int target = kind % 2 == 0 ? pipe_.write_end() : outgoing_.write_end();
    const std::array<iovec, 3> pieces{
        {{message_.data(), 1000}, {&message_[1000], 100'000}, {&message_[101'000], size - 101'000}}};
    switch (kind) {
      case 0:
      case 1:
        return ::write(target, message_.data(), size);
      case 2:
      case 3:
        return ::writev(target, pieces.data(), pieces.size());
      case 4:
        return ::send(outgoing_.write_end(), message_.data(), size, 0);
      case 5:
        return ::getrandom(received_.data(), size, 0);
      default:
        const ssize_t count = ::recv(incoming_.read_end(), received_.data(), size, MSG_WAITALL);
        EXPECT_TRUE(received_ == message_);
        return count;
    }
  }

  void drain(int source) const {
    std::vector<char> piece(32 * 1024);
    for (std::size_t offset = 0;;) {
      const ssize_t count = ::read(source, piece.data(), piece.size());
      ASSERT_GT(count, 0);
      const bool is_last = piece[count - 1] == *end_mark;
      const std::size_t length = count - (is_last ? 1 : 0);
      EXPECT_EQ(std::memcmp(piece.data(), &message_[offset % period], length), 0);
      if (is_last) return;
      offset += length;
    }
  }

  void feed() const {
    while (::send(incoming_.write_end(), message_.data(), 100 * period, MSG_NOSIGNAL) > 0) continue;
  }

  std::string message_ = make_message();
  std::string received_ = std::string(size, 0);
  Pipe pipe_;
  SocketPair outgoing_;
  SocketPair incoming_;
  std::jthread pipe_reader_{[this] { drain(pipe_.read_end()); }};
  std::jthread socket_reader_{[this] { drain(outgoing_.read_end()); }};
  std::jthread socket_writer_{[this] { feed(); }};
};

}  // namespace tenure::test
