// Keeps the arrays that were worked out from an input in a file. The next run maps them instead of building
// them, and in this run they take no private memory once they are built.
//
//   | array | array | ... | a Section for each | their count | checksum of the key and of all before |
//
// The file is used whole or not at all. If it cannot be written, the arrays stay in memory.
#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <future>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "graph/buffer.hpp"
#include "graph/digest.hpp"
#include "io/cache_folder.hpp"

namespace tenure::graph {

class Store {
 public:
  // One that keeps nothing.
  Store() = default;
  static Store& none();

  // `describe_input` gives a text that changes whenever the arrays would. Another thread calls it, and checks
  // the file, while the caller goes on.
  Store(const std::filesystem::path& folder, std::function<std::string()> describe_input);

  // Fills the buffers from the file, or else has `build` fill them. After that they are read-only. Threads
  // may call this at once, with different names.
  template <class Build, class... T>
  void provide(std::string_view name, Build build, Buffer<T>&... buffers) {
    std::uint64_t tag = digest_of(name);
    if (is_saved()) {
      (load(section_with(tag++), buffers), ...);
    } else {
      build();
      (keep(tag++, buffers.memory_, buffers.size() * sizeof(T)), ...);
    }
  }

  // Starts to publish the file, once all the arrays have been provided.
  void finish();
  // Why the arrays could not be kept, if they were to be. Waits for the publishing.
  [[nodiscard]] std::optional<std::string> failure();

 private:
  struct Section {
    std::uint64_t tag;
    std::uint64_t offset;
    std::uint64_t size;
  };

  template <class T>
  void load(const Section& section, Buffer<T>& buffer) const {
    buffer = Buffer<T>(section.size / sizeof(T), 0);
    read(section, buffer.memory_);
  }

  void open(const std::filesystem::path& folder, const std::string& input);
  [[nodiscard]] bool read_sections();
  [[nodiscard]] bool is_saved() const;
  [[nodiscard]] const Section& section_with(std::uint64_t tag) const;
  void read(const Section& section, const ZeroedMemory& memory) const;
  void keep(std::uint64_t tag, ZeroedMemory& memory, std::uint64_t size);
  void map(void* address, std::uint64_t offset, std::uint64_t size) const;
  void append(std::string_view bytes);
  void publish();
  void attempt(const std::function<void()>& step);

  std::unique_ptr<io::CacheFolder> folder_;
  std::unique_ptr<io::Descriptor> file_;  // null if nothing is kept
  std::uint64_t key_ = 0;
  bool is_saved_ = false;

  std::mutex writing_;  // guards what follows, while the file is a draft
  std::vector<Section> sections_;
  std::uint64_t end_ = 0;
  std::optional<std::string> failure_;

  // Last, so that they are waited for first.
  std::shared_future<void> opening_;
  std::future<void> publishing_;
};

}  // namespace tenure::graph
