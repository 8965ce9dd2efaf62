// The tags and type codes of an HPROF file, which the library writes and the command reads.
#pragma once

#include <cstdint>
#include <string_view>

namespace tenure::hprof {

using Id = std::uint64_t;  // 0 is null

// A file starts with this, the last digit of its version, and a NUL.
inline constexpr std::string_view file_magic = "JAVA PROFILE 1.0.";

enum class RecordTag : std::uint8_t {
  string = 0x01,
  load_class = 0x02,
  frame = 0x04,
  trace = 0x05,
  heap = 0x0c,
  heap_segment = 0x1c,
  heap_end = 0x2c,
  true_sizes = 0x54,  // Tenure's own: pairs of an id and an eight-byte size, which other readers skip
};

// The sub-records of a heap.
enum class Tag : std::uint8_t {
  root_jni_global = 0x01,
  root_jni_local = 0x02,
  root_java_frame = 0x03,
  root_native_stack = 0x04,
  root_sticky_class = 0x05,
  root_thread_block = 0x06,
  root_monitor = 0x07,
  root_thread = 0x08,
  class_dump = 0x20,
  instance = 0x21,
  object_array = 0x22,
  primitive_array = 0x23,
  root_interned_string = 0x89,
  root_finalizing = 0x8a,
  root_debugger = 0x8b,
  root_reference_cleanup = 0x8c,
  root_vm_internal = 0x8d,
  root_jni_monitor = 0x8e,
  unreachable = 0x90,
  array_without_data = 0xc3,
  heap_name = 0xfe,
  root_unknown = 0xff,
};

enum class Type : std::uint8_t {
  object = 2,
  boolean = 4,
  char16 = 5,
  float32 = 6,
  float64 = 7,
  int8 = 8,
  int16 = 9,
  int32 = 10,
  int64 = 11,
};

}  // namespace tenure::hprof
