#include "hprof/class_role.hpp"

#include <algorithm>
#include <initializer_list>

namespace tenure::hprof {
namespace {

bool starts_with_any(std::string_view name, std::initializer_list<std::string_view> prefixes) {
  return std::ranges::any_of(prefixes, [&](std::string_view prefix) { return name.starts_with(prefix); });
}

bool is_java_container(std::string_view name) {
  return starts_with_any(
      name, {"java.util.", "java.lang.StringBuilder", "java.lang.StringBuffer", "java.lang.ThreadLocal$",
             "java.lang.ClassValue$", "jdk.internal.ref.CleanerImpl$", "java.io.ByteArrayOutputStream",
             "android.util.", "android.support.v4.util.", "androidx.collection.", "kotlin.collections.",
             "scala.collection.", "com.google.common.collect.", "com.google.common.cache."});
}

// These live among the collections, but are what owns a queue of tasks.
bool runs_tasks(std::string_view name) {
  return name.ends_with("Executor") || name == "java.util.TimerThread";
}

}  // namespace

bool is_java_library(std::string_view name) {
  return starts_with_any(
      name, {"java.", "javax.", "jdk.", "sun.", "com.sun.", "android.", "androidx.", "com.android.internal.",
             "com.android.org.", "com.android.okhttp.", "com.android.i18n.", "com.android.icu.", "dalvik.",
             "libcore.", "org.apache.harmony.", "kotlin.", "kotlinx.", "scala."});
}

ClassRole role_of(std::string_view class_name, Producer producer) {
  if (class_name.ends_with("[]")) return ClassRole::container;
  if (is_java_container(class_name))
    return runs_tasks(class_name) ? ClassRole::library : ClassRole::container;
  if (is_java_library(class_name)) return ClassRole::library;
  if (producer != Producer::tenure) return ClassRole::application;
  if (class_name.starts_with("tenure::roots::")) return ClassRole::root_holder;
  return starts_with_any(class_name, {"tenure::", "std::"}) ? ClassRole::container : ClassRole::application;
}

[[gnu::noinline]] ClassRole ClassRoles::work_out(const Class& type) const {
  const ClassRole role = role_of(type.name, dump_.producer());
  roles_[type.index].store(static_cast<Known>(role) + 1, std::memory_order_relaxed);
  return role;
}

}  // namespace tenure::hprof
