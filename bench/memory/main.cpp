// How much memory ordinary programs take with default options: `PROGRAM WORKLOAD SCALE`. Each returns what
// it still holds at its end, and the process then idles.
#include <algorithm>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <map>
#include <random>
#include <string>
#include <string_view>
#include <thread>
#include <vector>

#include "memory.hpp"

namespace bench {
namespace {

constexpr std::size_t kib = 1024;
constexpr std::size_t mib = 1024 * kib;
constexpr std::chrono::seconds idle_time{4};

using Kept = std::vector<Root<void>>;

std::mt19937 random_numbers(1);  // NOLINT(cert-*): both programs have to do the same work

Root<void> make_filled(std::size_t size) {
  Root<Array<char>> bytes = make_array<char>(size);
  std::fill_n(&bytes[0], size, 'x');
  return bytes;
}

struct Expression {
  Field<Expression> left, right;
  double value = 0;
  TENURE_FIELDS(left, right)
};

Root<Expression> parse(int depth) {
  Root<Expression> node = make<Expression>();
  if (depth > 0) {
    node->left = parse(depth - 1);
    node->right = parse(depth - 1);
  }
  return node;
}

// An interpreter's globals, which are replaced now and then, and its temporaries.
Kept script(std::size_t scale) {
  Kept globals(1000);
  for (std::size_t step = 0; step < scale * 1'000'000; ++step) {
    const Root<Expression> result = parse(4);
    if (step % 16 == 0) globals[random_numbers() % globals.size()] = result;
  }
  return globals;
}

struct Message {
  Message(std::size_t subject_size, std::size_t body_size)
      : subject(subject_size, 's'), body(body_size, 'b') {}

  std::string subject;
  std::string body;
};

// Messages of up to 8 KiB, of which one in four goes into a store for a while.
Kept strings(std::size_t scale) {
  Kept store(10'000);
  for (std::size_t step = 0; step < scale * 1'000'000; ++step) {
    const Root<Message> message = make<Message>(40, random_numbers() % (8 * kib));
    if (step % 4 == 0) store[random_numbers() % store.size()] = message;
  }
  return store;
}

// Each phase loads 64 MiB in objects of another size, and leaves one in a hundred behind.
Kept phases(std::size_t scale) {
  Kept leftovers;
  for (std::size_t round = 0; round < scale; ++round) {
    leftovers.clear();
    for (std::size_t size = 64; size <= mib; size *= 4) {
      Kept loaded(64 * mib / size);
      for (Root<void>& object : loaded) object = make_filled(size);
      for (std::size_t index = 0; index < loaded.size(); index += 100) leftovers.push_back(loaded[index]);
    }
  }
  return leftovers;
}

// About 64 MiB in objects of 16 bytes to 64 KiB, which are replaced at random.
Kept churn(std::size_t scale) {
  Kept objects(8000);
  for (std::size_t step = 0; step < scale * 400'000; ++step) {
    const std::size_t least = 16 << random_numbers() % 12;
    objects[random_numbers() % objects.size()] = make_filled(least + random_numbers() % least);
  }
  return objects;
}

std::size_t status_bytes(std::string_view label) {
  std::ifstream status("/proc/self/status");
  std::size_t size = 0;
  for (std::string word; status >> word && word != label;) {
  }
  status >> size;
  return size * kib;
}

}  // namespace
}  // namespace bench

int main(int count, char** words) {
  using namespace bench;
  const std::map<std::string_view, Kept (*)(std::size_t)> workloads{
      {"script", script}, {"strings", strings}, {"phases", phases}, {"churn", churn}};
  const std::size_t scale = count == 3 ? std::strtoul(words[2], nullptr, 10) : 0;
  if (scale == 0 || !workloads.contains(words[1])) {
    std::fprintf(stderr, "usage: %s script|strings|phases|churn SCALE\n", words[0]);
    return 2;
  }

  const auto start = std::chrono::steady_clock::now();
  const Kept kept = workloads.at(words[1])(scale);
  const std::chrono::duration<double> time = std::chrono::steady_clock::now() - start;
  std::this_thread::sleep_for(idle_time);
  std::printf("seconds %.3f peak_bytes %zu settled_bytes %zu\n", time.count(), status_bytes("VmHWM:"),
              status_bytes("VmRSS:"));
}
