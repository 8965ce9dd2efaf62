#include "threads/lookout.hpp"

#include <algorithm>
#include <utility>

#include "heap/build_kinds.hpp"
#include "os/race_detector.hpp"
#include "threads/mutator.hpp"

namespace tenure::internal {
namespace {

using namespace std::chrono_literals;
using Activity = os::Sighting::Activity;

// A thread that computes for this long is not between dropping an owner and making the next, nor about to
// allocate.
constexpr std::chrono::nanoseconds at_once = 1ms;

// That it has finished an inline operation takes firmer evidence, since one instruction can wait for a page
// or a hypervisor for longer than that: ticks in the program, or very many in the kernel.
constexpr long ticks_to_be_sure = 3;
constexpr long ticks_to_be_sure_in_kernel = 25;

// Room for the frames beneath a known one, those of a signal handler included.
constexpr std::size_t frames_size = 32 * kib;

}  // namespace

bool Lookout::begin(Halting halting) {
  if (&thread_ == Mutator::current_if_attached()) return take(Stance::parked, thread_.standpoint_);
  const Stance last = std::exchange(stance_, Stance::running);
  has_stirred_ = false;
  if (take_if_halted(halting)) return true;
  const bool is_still_outside = halting == Halting::loosely && is_outside(halting);
  was_absent_ = is_still_outside && last == Stance::absent;
  if (is_still_outside && last == Stance::blocked) return stay_blocked();
  thread_.allocator.close_buffer();
  return false;
}

bool Lookout::confirm() {
  const bool sleeps = stance_ == Stance::blocked || stance_ == Stance::in_handler;
  was_absent_ = stance_ == Stance::absent;
  has_stirred_ = was_absent_ || (sleeps && thread_.addressee.probe.cpu_time() != cpu_time_);
  if (has_stirred_) {
    stance_ = Stance::running;
  } else if (sleeps) {
    os::note_acquire(&thread_.context_);
  }
  return !has_stirred_;
}

void Lookout::end() {
  thread_.addressee.cancel_timer();
  start_.reset();
  cpu_time_when_asked_.reset();
  thread_.release();
}

bool Lookout::is_quiet() const {
  if (stance_ != Stance::blocked) return stance_ == Stance::parked;
  return thread_.addressee.probe.cpu_time() == cpu_time_;
}

// One that neither allocated lately nor had to be interrupted is taken to sleep, since asking costs a system
// call.
bool Lookout::seems_to_compute() {
  if (&thread_ == Mutator::current_if_attached() || !thread_.is_running() || thread_.is_busy() ||
      (!thread_.allocator.is_in_use() && stance_ != Stance::interrupted))
    return false;
  const Address top = load_relaxed(thread_.context_.top);
  const auto has_allocated = [&] {
    return load_relaxed(thread_.context_.top) != top || !thread_.is_running();
  };
  if (top != last_top_ && os::spin_until(has_allocated)) return false;
  last_top_ = top;
  const std::chrono::nanoseconds earlier = thread_.addressee.probe.cpu_time();
  return thread_.addressee.probe.cpu_time() != earlier;
}

bool Lookout::take(Stance stance, const Standpoint& standpoint) {
  stance_ = stance;
  standpoint_ = standpoint;
  standpoint_.holds = holds_words();
  last_held_words_.store(holds_words(), std::memory_order_relaxed);
  const Address lowest_seal = load_relaxed(thread_.context_.stack_low);
  const os::StackBounds& own = thread_.own_stack().bounds();
  const bool may_be_anywhere = stance != Stance::parked && stance != Stance::at_door;
  if (may_be_anywhere && own.contains(standpoint.top) && !thread_.own_stack().is_suspended() &&
      own.contains(lowest_seal))
    standpoint_.floor = lowest_seal;
  start_.reset();
  thread_.addressee.cancel_timer();
  os::note_acquire(&thread_.context_);
  return true;
}

// It can have made no more Roots, so from now on scans leave out the frames that have none.
bool Lookout::stay_blocked() {
  if (standpoint_.floor != 0) {
    const os::StackBounds part =
        thread_.own_stack().part_with_owners(std::min(standpoint_.floor, standpoint_.top));
    standpoint_ = {.top = part.low, .fake_stack = standpoint_.fake_stack, .bottom = part.high};
  }
  stance_ = Stance::blocked;
  os::note_acquire(&thread_.context_);
  return true;
}

// One that stopped at its door for the pause before is on its way out if this pause does not want it there.
bool Lookout::take_if_halted(Halting halting) {
  if (thread_.is_running() || !stops_for(thread_.stance_.load(std::memory_order_relaxed), halting))
    return false;
  return take(thread_.stance_.load(std::memory_order_relaxed), thread_.standpoint_);
}

bool Lookout::is_outside(Halting halting) const {
  return !thread_.is_busy() && (halting == Halting::at_safepoints || thread_.is_door_closed()) &&
         thread_.is_running();
}

bool Lookout::settle(Halting halting, os::SuspendSignal& signal) {
  if (take_if_halted(halting)) return true;
  thread_.allocator.close_buffer();
  if (thread_.is_busy() || may_yet_park()) return false;
  if (halting != Halting::at_safepoints && !thread_.is_door_closed()) {
    start_.reset();
    was_absent_ = false;
    thread_.close_door();
  }

  const os::ThreadProbe& probe = thread_.addressee.probe;
  const std::chrono::nanoseconds earlier = std::exchange(cpu_time_, probe.cpu_time());
  const os::Sighting sighting = probe.look();
  if (!is_outside(halting)) return take_if_halted(halting);

  if (sighting.activity == Activity::in_call && halting == Halting::loosely)
    return take_as_blocked(sighting.call);
  // Without /proc, a clock that stands still is the only sign of sleep.
  if (sighting.activity == Activity::in_call ||
      (sighting.activity == Activity::unknown && cpu_time_ == earlier))
    thread_.addressee.interrupt(signal, sighting.call, cpu_time_);
  return sighting.activity != Activity::in_call && chase(halting, signal);
}

// Objects move only if all threads park, so a moving program gives one that runs the time to allocate.
bool Lookout::may_yet_park() {
  if (!build_kinds.objects_move() || thread_.is_door_closed()) return false;
  const os::ThreadProbe& probe = thread_.addressee.probe;
  const std::chrono::nanoseconds now = probe.cpu_time();
  cpu_time_when_asked_ = cpu_time_when_asked_.value_or(now);
  return now - *cpu_time_when_asked_ < at_once && probe.look().activity == Activity::running;
}

// A handler's frame has the registers of the code that it interrupted, which may be anywhere.
bool Lookout::take_as_blocked(const os::SystemCall& call) {
  Standpoint standpoint = standpoint_from_seals();
  const Address top = align_down(call.stack_pointer, word_size) - os::red_zone;
  const Stack* stack = call.stack_pointer != 0 ? thread_.stack_at(top) : nullptr;
  os::StackBounds frames;
  if (call.stack_pointer != 0 && stack == nullptr) {
    unknown_stack_.clear();
    while (unknown_stack_.size() < frames_size / word_size) unknown_stack_.push_back(0);
    unknown_stack_.truncate(os::copy_readable(top, unknown_stack_));
    frames = standpoint.registers = {address_of(unknown_stack_.begin()), address_of(unknown_stack_.end())};
  } else {
    if (stack != nullptr) standpoint.top = top;
    stack = thread_.stack_at(standpoint.top);
    if (stack != nullptr) frames = {standpoint.top, stack->bounds().high};
  }
  const bool is_in_handler = os::may_have_live_signal_frame(frames, thread_.addressee.probe);
  return take(is_in_handler ? Stance::in_handler : Stance::blocked, standpoint);
}

bool Lookout::chase(Halting halting, os::SuspendSignal& signal) {
  const bool has_timer = thread_.addressee.set_timer(signal);
  if (halting != Halting::loosely) return false;
  const os::ThreadProbe& probe = thread_.addressee.probe;
  if (!start_) start_ = {cpu_time_, probe.ticks(), probe.ticks_in_program()};
  return is_out_of_reach(*start_, has_timer) && is_outside(halting) &&
         take(Stance::absent, standpoint_from_seals());
}

bool Lookout::is_out_of_reach(const Start& start, bool has_timer) const {
  const os::ThreadProbe& probe = thread_.addressee.probe;
  if (!was_absent_) {
    return probe.ticks_in_program() - start.ticks_in_program >= ticks_to_be_sure ||
           probe.ticks() - start.ticks >= ticks_to_be_sure_in_kernel;
  }
  if (has_timer) return probe.ticks() - start.ticks >= ticks_to_be_sure;
  return !has_stirred_ || cpu_time_ - start.cpu_time >= at_once;
}

Standpoint Lookout::standpoint_from_seals() const {
  const Address lowest_seal = load_relaxed(thread_.context_.stack_low);
  const Stack* const stack = thread_.stack_at(lowest_seal);
  if (stack == nullptr || stack->is_suspended()) return {};
  return {.top = std::max(stack->bounds().low, subtract_or_zero(lowest_seal, frames_size)),
          .fake_stack = stack->fake_stack()};
}

}  // namespace tenure::internal
