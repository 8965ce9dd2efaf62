// Java's reference objects. They are managed objects, made with make<>() and open to subclassing. A
// subclass lists only its own members in TENURE_FIELDS.
//
// Wherever a `const Root<T>&` is taken, a Field or a raw pointer is accepted too.
#pragma once

#include <chrono>
#include <cstdint>

#include <tenure/detail/barrier.hpp>
#include <tenure/detail/pointer.hpp>
#include <tenure/field.hpp>
#include <tenure/root.hpp>
#include <tenure/tracer.hpp>

namespace tenure {

class ReferenceQueue;

namespace internal {
struct ReferenceAccess;
}  // namespace internal

enum class ReferenceStrength : std::uint8_t { soft, weak, phantom };

enum class Activity : std::uint8_t {
  active,    // the collector watches the referent
  pending,   // cleared by the collector, and not yet seen by the reference handler thread
  inactive,  // for good
};

enum class QueueState : std::uint8_t {
  registered,    // has a queue, and has not entered it
  enqueued,      // is in its queue
  dequeued,      // was removed from it
  unregistered,  // never had one
};

struct ReferenceState {
  Activity activity;
  QueueState queue;

  friend bool operator==(const ReferenceState&, const ReferenceState&) = default;
};

// "active", "registered" and so on.
const char* to_string(Activity activity);
const char* to_string(QueueState state);

// What all kinds share. Any thread may call any member.
class Reference {
 public:
  Reference(const Reference&) = delete;
  Reference& operator=(const Reference&) = delete;

  // Drops the referent. It does not enqueue, and the collector ignores the reference from now on.
  void clear();

  // Clears, and puts the reference in its queue. False if it has none, or has been there before.
  bool enqueue();

  // True only while it is in its queue.
  [[nodiscard]] bool is_enqueued() const { return state().queue == QueueState::enqueued; }

  // Compares without handing out the referent or counting as a use. refers_to(nullptr) means "cleared".
  [[nodiscard]] bool refers_to(const void* object) const;
  template <detail::ManagedPointer Pointer>
  [[nodiscard]] bool refers_to(const Pointer& object) const {
    return refers_to(object.get());
  }

  [[nodiscard]] ReferenceState state() const;
  [[nodiscard]] ReferenceStrength strength() const { return strength_; }

 protected:
  Reference(ReferenceStrength strength, const void* referent, ReferenceQueue* queue);
  ~Reference() = default;

  [[nodiscard]] void* referent() const { return detail::barrier::read_weak(&referent_); }

  // An alternative to a queue that nobody has to poll. If a subclass's constructor calls
  // request_on_cleared(), then on_cleared() runs on the cleanup thread after the collector clears it.
  void request_on_cleared() { calls_back_ = true; }
  virtual void on_cleared() {}

 private:
  friend class ReferenceQueue;
  friend struct internal::ReferenceAccess;
  friend struct detail::Access;

  void trace_reference(Tracer& tracer) {
    tracer(link_);
    tracer.visit_reference(*this, &referent_);
  }

  mutable void* referent_;
  Field<void> link_;  // its queue while registered; the next in the queue while enqueued
  ReferenceStrength strength_;
  Activity activity_ = Activity::active;
  QueueState queue_state_;
  std::uint8_t lock_;  // its queue's
  bool calls_back_ = false;
  std::int16_t lookahead_ = 0;  // in cache lines, to one that is further down its queue; only a hint
};

// Receives the references registered with it once the collector has cleared them, first in, first out.
// That happens soon after a collection; await_cleanup() waits for it. A queue keeps the references in it
// alive, but not those that are merely registered. dynamic_pointer_cast gives back your subclass.
class ReferenceQueue {
 public:
  ReferenceQueue();
  ReferenceQueue(const ReferenceQueue&) = delete;
  ReferenceQueue& operator=(const ReferenceQueue&) = delete;
  ~ReferenceQueue() = default;

  // Null if the queue is empty.
  Root<Reference> poll();

  // Waits for a reference. Null only if the Heap ends meanwhile.
  Root<Reference> remove();

  // Null once the whole timeout has passed. As in Java, zero waits for ever, and a negative timeout throws
  // std::invalid_argument.
  Root<Reference> remove(std::chrono::nanoseconds timeout);

 private:
  friend class Reference;
  friend struct internal::ReferenceAccess;

  Reference* take_first();

  Field<Reference> head_;
  Field<Reference> tail_;
  std::uint8_t lock_;
  TENURE_FIELDS(head_, tail_)
};

inline Reference::Reference(ReferenceStrength strength, const void* referent, ReferenceQueue* queue)
    : referent_(detail::erase_type(referent)),
      link_(queue),
      strength_(strength),
      queue_state_(queue != nullptr ? QueueState::registered : QueueState::unregistered),
      lock_(queue != nullptr ? queue->lock_ : 0) {
  detail::barrier::initialize(referent_);
}

namespace detail {

class SoftReferenceBase : public Reference {
 protected:
  SoftReferenceBase(const void* referent, ReferenceQueue* queue)
      : Reference(ReferenceStrength::soft, referent, queue) {
    note_use();
  }
  ~SoftReferenceBase() = default;

  void note_use();

 private:
  friend struct internal::ReferenceAccess;

  std::int64_t timestamp_ = 0;  // on the clock that only collections advance, for the policy
  std::uint64_t last_use_ = 0;  // on a fine clock, for the order of clearing under pressure
};

}  // namespace detail

// Keeps its referent until it has gone unused for long (see SoftPolicy) or memory runs short. The least
// recently used then go first, and all go before any OutOfMemory.
template <class T>
class SoftReference : public detail::SoftReferenceBase {
 public:
  explicit SoftReference(const Root<T>& referent, const Root<ReferenceQueue>& queue = nullptr)
      : SoftReferenceBase(referent.get(), queue.get()) {}

  // Null once cleared. Counts as a use.
  Root<T> get() {
    Root<T> object(static_cast<T*>(referent()));
    if (object) note_use();
    return object;
  }
};

// Cleared by the first collection that finds its referent neither strongly nor softly reachable, before
// the referent's finalizer runs.
template <class T>
class WeakReference : public Reference {
 public:
  explicit WeakReference(const Root<T>& referent, const Root<ReferenceQueue>& queue = nullptr)
      : Reference(ReferenceStrength::weak, referent.get(), queue.get()) {}

  // Null once cleared.
  [[nodiscard]] Root<T> get() const { return static_cast<T*>(referent()); }
};

// Cleared when its referent is gone for good: unreachable, and finalized if it is Finalizable.
template <class T>
class PhantomReference : public Reference {
 public:
  PhantomReference(const Root<T>& referent, const Root<ReferenceQueue>& queue)
      : Reference(ReferenceStrength::phantom, referent.get(), queue.get()) {}

  // Always null, so that the referent cannot come back.
  [[nodiscard]] Root<T> get() const { return nullptr; }
};

// Marks the point up to which `object` must stay alive. A Root owns until it is reset or destroyed, whatever
// the optimiser does, so this only documents that and keeps code ported from Java compiling.
template <class T>
void reachability_fence(const Root<T>& object) {
  detail::commit_to_memory(object);
}

template <class T>
void reachability_fence(const Field<T>& object) {
  detail::commit_to_memory(object);
}

template <class T>
void reachability_fence(T* object) {
  detail::commit_to_memory(object);
}

}  // namespace tenure
