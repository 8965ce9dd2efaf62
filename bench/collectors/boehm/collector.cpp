#include "harness/collector.hpp"

#include <sys/mman.h>

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <system_error>

#include "memory.hpp"

namespace bench {
namespace {

constexpr std::size_t mib = std::size_t{1} << 20U;

void add_free_lists_to_roots() { GC_add_roots(&boehm::free_lists, &boehm::free_lists + 1); }

void remove_free_lists_from_roots() { GC_remove_roots(&boehm::free_lists, &boehm::free_lists + 1); }

// This collector does not say where its heap is, so borrow nearly all of it as one pointer-free object, which
// leaves the pages untouched.
void borrow_heap(std::size_t heap_bytes, void (*use)(void* block, std::size_t bytes)) {
  const std::size_t bytes = heap_bytes - (heap_bytes / 128);
  if (void* const block = GC_malloc_atomic_ignore_off_page(bytes)) {
    use(block, bytes);
    GC_free(block);
  }
}

// Tenure and HotSpot run on huge pages. This collector has no such option.
void advise_huge_pages(void* block, std::size_t bytes) { madvise(block, bytes, MADV_HUGEPAGE); }

void touch_pages(void* block, std::size_t bytes) {
  if (madvise(block, bytes, MADV_POPULATE_WRITE) != 0) {
    throw std::system_error(errno, std::generic_category(), "cannot touch the heap");
  }
}

void fix_heap_size(std::size_t heap_bytes) {
  const std::size_t growth = heap_bytes - std::min(heap_bytes, GC_get_heap_size());
  if (GC_expand_hp(growth) == 0) throw std::bad_alloc();
  GC_set_max_heap_size(GC_get_heap_size());
  GC_set_max_retries(2);  // at the limit, collect before giving up
  borrow_heap(growth, advise_huge_pages);
  borrow_heap(heap_bytes, touch_pages);
}

}  // namespace

ThreadScope::ThreadScope() {
  GC_stack_base stack{};
  GC_get_stack_base(&stack);
  GC_register_my_thread(&stack);
  add_free_lists_to_roots();
}

ThreadScope::~ThreadScope() {
  remove_free_lists_from_roots();
  GC_unregister_my_thread();
}

std::string collector_version() {
  start_collector(std::nullopt);
  const unsigned version = GC_get_version();
  return "Boehm " + std::to_string(version >> 16U) + '.' + std::to_string((version >> 8U) & 0xffU) + '.' +
         std::to_string(version & 0xffU) + ", marking on " + std::to_string(GC_get_parallel() + 1) +
         " threads";
}

void start_collector(std::optional<std::size_t> heap_mib) {
  // Recognising interior pointers in the heap pads each object by a byte, which doubles a two-word node.
  GC_set_all_interior_pointers(0);
  // A fixed heap keeps its pages.
  setenv("GC_UNMAP_THRESHOLD", "0", 0);
  GC_INIT();
  GC_allow_register_threads();  // also starts the parallel markers
  add_free_lists_to_roots();
  if (heap_mib) fix_heap_size(*heap_mib * mib);
}

std::optional<Totals> totals_so_far() { return std::nullopt; }

std::optional<std::size_t> measure_live_bytes() { return std::nullopt; }

}  // namespace bench
