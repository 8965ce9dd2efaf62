// Direct buffers, and the limit on their total size.
#include <algorithm>
#include <atomic>
#include <cstdlib>
#include <stdexcept>
#include <string>

#include <tenure/heap.hpp>
#include <tenure/make.hpp>
#include <tenure/native_memory.hpp>

#include "lifecycle/pause.hpp"
#include "native/native_memory.hpp"
#include "policy/native_ledger.hpp"

namespace tenure {
namespace internal {
namespace {

// First what is dead already, then what a full collection finds, then what only soft references hold, and
// last what finalizers held. A step is repeated while it frees buffers that other threads then take.
bool reserve_by_collecting(Runtime& runtime, std::size_t bytes, std::size_t limit) {
  const RuntimeCall call;
  runtime.cleanup.await(call, CleanupThreads::past_one_stuck_task);
  for (int step = 0; !direct_ledger.try_reserve(bytes, limit);) {
    if (step == 3) return false;
    const std::size_t releases = direct_ledger.releases();
    bool is_reserved = false;
    collect_on(call, [&](const Runtime&) -> std::optional<Demand> {
      is_reserved = direct_ledger.try_reserve(bytes, limit);
      if (is_reserved) return std::nullopt;
      return Demand{CollectionCause::native_memory, step == 0 ? Effort::full : Effort::full_clearing_soft};
    });
    if (is_reserved || Runtime::current() != &runtime) return is_reserved;
    runtime.cleanup.await(call, CleanupThreads::past_one_stuck_task);
    if (direct_ledger.releases() == releases || bytes > limit) ++step;
  }
  return true;
}

void reserve(std::size_t bytes) {
  Runtime& runtime = Runtime::current_or_default();
  const Settings& settings = runtime.settings;
  const std::size_t usable_heap =
      settings.max_heap - align_down(settings.max_young / (settings.survivor_ratio + 2), 64 * kib);
  const std::size_t limit = settings.options.max_direct_memory_size.value_or(usable_heap);
  if (direct_ledger.try_reserve(bytes, limit) || reserve_by_collecting(runtime, bytes, limit)) return;
  throw OutOfMemory("Cannot reserve " + std::to_string(bytes) +
                    " bytes of direct buffer memory (allocated: " + std::to_string(direct_ledger.bytes()) +
                    ", limit: " + std::to_string(limit) + ")");
}

}  // namespace

}  // namespace internal

Root<DirectBuffer> DirectBuffer::allocate(std::size_t bytes) { return make<DirectBuffer>(Key(), bytes); }

DirectBuffer::DirectBuffer(Key /*key*/, std::size_t size) : size_(size) {
  internal::reserve(size);
  void* const block = std::calloc(std::max<std::size_t>(size, 1), 1);
  if (block == nullptr) {
    internal::direct_ledger.release(size);
    throw OutOfMemory("Cannot allocate " + std::to_string(size) +
                      " bytes of direct buffer memory: the system refused");
  }
  block_.store(static_cast<std::byte*>(block), std::memory_order_relaxed);
  internal::declare_native(size);
}

DirectBuffer::DirectBuffer(Key /*key*/, DirectBuffer* owner, std::size_t offset, std::size_t size)
    : owner_(owner), offset_(offset), size_(size) {}

DirectBuffer::~DirectBuffer() { free_block(); }

std::byte* DirectBuffer::data() const {
  std::byte* const block = (owner_ ? owner_.get() : this)->block_.load();
  return block != nullptr ? block + offset_ : nullptr;
}

std::span<std::byte> DirectBuffer::bytes() const {
  std::byte* const first = data();
  return {first, first != nullptr ? size_ : 0};
}

Root<DirectBuffer> DirectBuffer::slice(std::size_t offset, std::size_t size) {
  if (offset > this->size() || size > this->size() - offset)
    throw std::out_of_range("tenure::DirectBuffer::slice: out of range");
  const Root<DirectBuffer> owner(owner_ ? owner_.get() : this);
  return make<DirectBuffer>(Key(), owner.get(), offset_ + offset, size);
}

void DirectBuffer::release() {
  if (is_slice())
    throw std::logic_error(
        "tenure::DirectBuffer::release: only the buffer that allocate() returned can be released");
  free_block();
}

void DirectBuffer::free_block() noexcept {
  std::byte* const block = block_.exchange(nullptr);
  if (block == nullptr) return;
  std::free(block);
  internal::native_ledger.release(size_);
  internal::direct_ledger.release(size_);
}

}  // namespace tenure
