#pragma once

#include <array>
#include <cstddef>
#include <map>
#include <mutex>
#include <optional>
#include <random>
#include <string>

#include <tenure/cleanup.hpp>
#include <tenure/heap.hpp>
#include <tenure/weak.hpp>

#include "oracle/interference.hpp"
#include "oracle/objects.hpp"
#include "oracle/script.hpp"

namespace oracle {

// Runs one script in a heap of its own. Keep it off the stack, where its registers would pin their objects.
class Machine {
 public:
  // With `is_concurrent`, concurrent collections run all the while.
  Machine(const Script& script, bool is_concurrent);

  // Returns the step's output, if it has one. Throws BadScript if an operand is not what the step needs.
  std::optional<std::string> run(const Step& step);

 private:
  // Entries by ID, which is the order in which they are printed.
  using Log = std::multimap<int, std::string>;

  [[nodiscard]] Value value_in(int index) const;
  [[nodiscard]] Value object_in(int index) const;
  [[nodiscard]] Value reference_in(int index) const;

  Layout next_layout();
  Value noticeable(const Value& value);
  Value new_reference(Kind kind, int id, int referent, int queue);
  void finalize(const Value& object, int target);
  void add_action(int number, const Value& object, const Value& held);
  void run_action(int number);
  std::string drain(int queue, int target);
  [[nodiscard]] std::string graph() const;

  int line_ = 0;
  std::minstd_rand layouts_;
  std::map<int, Finalizer> finalizers_;  // by the register that they resurrect into

  std::array<Value, register_count> registers_;
  std::array<tenure::Root<tenure::ReferenceQueue>, queue_count> queues_;
  std::map<int, tenure::WeakRoot<tenure::Cleaner>> actions_;  // weak, since they must keep themselves alive

  // Among cleanup threads. The script waits while they run.
  std::mutex cleanup_mutex_;
  Log finalized_;
  Log cleaned_;
  std::optional<Interference> interference_;

  tenure::Heap heap_;  // last, so that it ends while the rest is still there
};

}  // namespace oracle
