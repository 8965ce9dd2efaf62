#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <span>
#include <string>

namespace tenure::os {

// A file that only its owner can read, and that appears whole or not at all.
class WholeFile {
 public:
  enum class IfExists : std::uint8_t { replace, fail };

  // `action` opens the message of the std::filesystem::filesystem_error that this and commit() throw.
  WholeFile(std::filesystem::path path, IfExists if_exists, const char* action);
  ~WholeFile();
  WholeFile(const WholeFile&) = delete;
  WholeFile& operator=(const WholeFile&) = delete;

  // Safe in a pause. After a failure it does nothing, and commit() throws.
  void write(std::span<const std::byte> bytes) noexcept;

  void commit();

 private:
  [[noreturn]] void fail(int error, const char* detail = "") const;
  void check_existing();

  std::filesystem::path path_;
  IfExists if_exists_;
  const char* action_;
  std::string temporary_;
  int descriptor_ = -1;
  int error_ = 0;
};

}  // namespace tenure::os
