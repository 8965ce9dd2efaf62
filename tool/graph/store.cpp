#include "graph/store.hpp"

#include <sys/mman.h>

#include <algorithm>
#include <cstring>
#include <new>
#include <stdexcept>

#include <fmt/core.h>

#include "io/input_file.hpp"

namespace tenure::graph {
namespace {

// Another build of the command may work the arrays out differently.
std::string describe_program() {
  struct stat status{};
  if (::stat("/proc/self/exe", &status) != 0) io::fail_with_errno("identify this program");
  return fmt::format("{} {}.{}", status.st_size, status.st_mtim.tv_sec, status.st_mtim.tv_nsec);
}

std::string_view bytes_of(const std::uint64_t& word) {
  return {reinterpret_cast<const char*>(&word), sizeof word};
}

std::uint64_t take_last_word(std::string_view& bytes) {
  std::uint64_t word = 0;
  std::memcpy(&word, bytes.data() + bytes.size() - sizeof word, sizeof word);
  bytes.remove_suffix(sizeof word);
  return word;
}

}  // namespace

Store& Store::none() {
  static Store store;
  return store;
}

Store::Store(const std::filesystem::path& folder, std::function<std::string()> describe_input)
    : opening_(std::async([this, folder, describe = std::move(describe_input)] {
        attempt([&] { open(folder, describe()); });
      })) {}

void Store::attempt(const std::function<void()>& step) {
  try {
    step();
  } catch (const io::InputError& error) {
    failure_ = error.what();
    file_.reset();
  }
}

void Store::open(const std::filesystem::path& folder, const std::string& input) {
  folder_ = std::make_unique<io::CacheFolder>(folder);
  key_ = digest_of(describe_program() + " " + input);
  file_ = folder_->open(fmt::format("{:016x}", key_));
  is_saved_ = file_ && read_sections();
  if (!is_saved_) file_ = folder_->draft();
}

bool Store::read_sections() {
  const io::InputFile mapped(*file_);
  std::string_view bytes = mapped.text();
  if (bytes.size() < 2 * sizeof(std::uint64_t)) return false;
  if (const std::uint64_t checksum = take_last_word(bytes); checksum != (digest_of(bytes) ^ key_))
    return false;
  sections_.resize(take_last_word(bytes));
  const std::size_t table_size = sections_.size() * sizeof(Section);
  std::memcpy(sections_.data(), bytes.data() + bytes.size() - table_size, table_size);
  return true;
}

bool Store::is_saved() const {
  if (opening_.valid()) std::shared_future(opening_).get();
  return is_saved_;
}

const Store::Section& Store::section_with(std::uint64_t tag) const {
  const auto section = std::ranges::find(sections_, tag, &Section::tag);
  if (section == sections_.end()) throw std::logic_error("an index was published before it was complete");
  return *section;
}

void Store::read(const Section& section, const ZeroedMemory& memory) const {
  if (section.size >= huge_page_size) return map(memory.get(), section.offset, section.size);
  if (::pread(file_->number(), memory.get(), section.size, static_cast<off_t>(section.offset)) < 0)
    io::fail_with_errno("read the index");
}

void Store::map(void* address, std::uint64_t offset, std::uint64_t size) const {
  if (::mmap(address, size, PROT_READ, MAP_SHARED | MAP_FIXED, file_->number(), static_cast<off_t>(offset)) ==
      MAP_FAILED)
    throw std::bad_alloc();
}

// Each page is given up as soon as it is written, so the file's pages take the place of the array's.
void Store::keep(std::uint64_t tag, ZeroedMemory& memory, std::uint64_t size) {
  if (!opening_.valid()) return;
  const std::lock_guard lock(writing_);
  if (!file_) return;
  memory.get_deleter().touching = {};
  const bool is_mapped = size >= huge_page_size;
  if (is_mapped) end_ = (end_ + huge_page_size - 1) / huge_page_size * huge_page_size;
  sections_.push_back({tag, end_, size});
  attempt([&] {
    for (std::uint64_t done = 0; done < size; done += huge_page_size) {
      char* const page = static_cast<char*>(memory.get()) + done;
      const std::uint64_t length = std::min(size - done, huge_page_size);
      append({page, length});
      if (is_mapped) map(page, end_ - length, length);
    }
  });
}

void Store::append(std::string_view bytes) {
  folder_->write(*file_, end_, bytes);
  end_ += bytes.size();
}

void Store::finish() {
  if (!is_saved() && file_) publishing_ = std::async([this] { attempt([this] { publish(); }); });
}

void Store::publish() {
  append({reinterpret_cast<const char*>(sections_.data()), sections_.size() * sizeof(Section)});
  append(bytes_of(sections_.size()));
  append(bytes_of(digest_of(io::InputFile(*file_).text()) ^ key_));
  folder_->publish(*file_, fmt::format("{:016x}", key_));
  file_.reset();
}

std::optional<std::string> Store::failure() {
  if (publishing_.valid()) publishing_.get();
  return failure_;
}

}  // namespace tenure::graph
