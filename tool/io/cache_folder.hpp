// A folder of files that only save time. Only their owner can read or replace them, and old ones are removed.
#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <string>

#include "io/descriptor.hpp"

namespace tenure::io {

// Failures throw InputError.
class CacheFolder {
 public:
  // Makes the folder if need be, and refuses one that others have access to.
  explicit CacheFolder(std::filesystem::path path);

  // Counts as a use of the file. Null if there is none.
  [[nodiscard]] std::unique_ptr<Descriptor> open(const std::string& name) const;

  // A file without a name, which vanishes with the process unless it is published.
  [[nodiscard]] std::unique_ptr<Descriptor> draft() const;
  // Refuses to let a draft take more of the disk than it leaves free.
  void write(const Descriptor& draft, std::uint64_t offset, std::string_view bytes) const;
  // Also removes what has not been used for long, or does not fit any more.
  void publish(const Descriptor& draft, const std::string& name) const;

 private:
  void remove_old_files() const;

  std::filesystem::path path_;
};

}  // namespace tenure::io
