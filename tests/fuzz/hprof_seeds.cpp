// Writes the HPROF target's seeds into a folder: small heaps of the classes that the reader and the leak
// rules know by name, wired together at random. Ids are consecutive, so that a changed byte rewires an edge.
#include <filesystem>
#include <map>
#include <random>
#include <string>
#include <vector>

#include "tool/hprof_builder.hpp"

namespace {

using tenure::test::HprofBuilder;
using tenure::test::Id;
using enum HprofBuilder::Type;

// Superclasses come first.
struct Kind {
  std::string name;
  std::string super;
  std::vector<HprofBuilder::Field> fields;
};
using Family = std::vector<Kind>;

std::vector<Family> families() {
  const Kind reference{"java.lang.ref.Reference", "", {{"referent"}, {"next"}, {"queueNext"}}};
  const Kind string{
      "java.lang.String", "", {{"value"}, {"coder", int8}, {"offset", int32}, {"count", int32}}};
  const Kind activity{"android.app.Activity", "", {{"mDestroyed", boolean}}};
  return {
      {string, {"java.lang.Thread", "", {{"name"}}}, {"java.util.ArrayList", "", {{"elementData"}}}},
      {reference,
       {"java.lang.ThreadLocal$ThreadLocalMap$Entry", reference.name, {{"value"}}},
       {"java.util.WeakHashMap$Entry", reference.name, {{"value"}}}},
      {reference,
       {"java.lang.ref.Finalizer", reference.name, {{"next"}}},
       {"java.lang.ref.Finalizer$FinalizerThread", "", {}},
       {"java.lang.ref.ReferenceQueue", "", {{"head"}}}},
      {reference,
       {"sun.misc.Cleaner", reference.name, {{"thunk"}}},
       {"java.nio.DirectByteBuffer$Deallocator", "", {{"address", int64}, {"capacity", int32}}}},
      {reference, {"tenure::Heap", "", {}}, {"tenure::Watch", reference.name, {{"name"}}}},
      {reference, string, {"leakcanary.KeyedWeakReference", reference.name, {{"description"}}}},
      {{"java.util.HashMap", "", {{"table"}, {"size", int32}}},
       {"java.util.HashMap$Node", "", {{"key"}, {"value"}, {"next"}}},
       {"java.util.TreeMap", "", {{"root"}, {"left"}, {"right"}}},
       {"java.util.HashSet", "", {{"map"}}},
       {"java.util.ArrayDeque", "", {{"elements"}, {"head", int32}}},
       {"java.lang.ClassValue$ClassValueMap", "", {{"table"}}}},
      {{"java.lang.Thread", "", {{"name"}, {"target"}, {"holder"}}},
       {"java.util.concurrent.ThreadPoolExecutor", "", {{"workQueue"}, {"maximumPoolSize", int32}}},
       {"java.util.concurrent.ThreadPoolExecutor$Worker", "", {{"thread"}, {"this$0"}}}},
      {activity,
       {"android.content.ContextWrapper", "", {{"mBase"}}},
       {"android.view.View",
        "",
        {{"mParent"}, {"mContext"}, {"mAttachInfo"}, {"mWindowAttachCount", int32}}}},
      {{"android.app.ActivityThread", "", {{"mServices"}}},
       {"android.app.Service", "", {}},
       {"android.os.Binder", "", {{"this$0"}}},
       {"android.os.MessageQueue", "", {{"mQuitting", boolean}}}},
      {{"androidx.fragment.app.Fragment",
        "",
        {{"mFragmentManager"}, {"mLifecycleRegistry"}, {"mCalled", boolean}}},
       {"app.Plugin", "", {{"state"}, {"name"}}},
       {"java.net.URLClassLoader", "", {{"ucp"}, {"closed", boolean}}}},
  };
}

class RandomHeap {
 public:
  RandomHeap(Family family, unsigned seed)
      : random_(seed), file_("1.0." + std::to_string(1 + (seed % 3)), seed % 4 == 0 ? 8 : 4) {
    family.push_back({"app.Node", "", {{"left"}, {"right"}}});
    id_count_ = objects_per_kind * family.size();
    for (const Kind& kind : family) add_objects_of(kind);
    const std::uint32_t thread = file_.add_thread(any_id(), {{1, "finalize", "Node.java", 1}});
    file_.add_root(HprofBuilder::java_frame, any_id(), thread);
    file_.add_root(HprofBuilder::jni_global, any_id());
    file_.add_record(0x54, file_.id_bytes(any_id()) + tenure::test::number_bytes(1 << 28, 8));
  }

  [[nodiscard]] const HprofBuilder& file() const { return file_; }

 private:
  static constexpr Id objects_per_kind = 6;

  Id any_id() { return random_() % 4 == 0 ? 0 : 1 + (random_() % id_count_); }

  void add_objects_of(const Kind& kind) {
    const Id type = file_.add_class({.name = kind.name,
                                     .super = classes_[kind.super],
                                     .fields = kind.fields,
                                     .statics = {{"queue", object, any_id()}},
                                     .loader = any_id(),
                                     .is_root = random_() % 4 != 0,
                                     .id = ++last_id_});
    classes_[kind.name] = type;
    for (int i = 0; i < 3; ++i) {
      HprofBuilder::Values values;
      for (const HprofBuilder::Field& field : kind.fields)
        values[field.name] = field.type == object ? any_id() : random_();
      if (!kind.super.empty()) values["referent"] = any_id();
      file_.add_instance(type, values, ++last_id_);
    }
    file_.add_object_array(type, {any_id(), any_id(), any_id()}, ++last_id_);
    file_.add_primitive_array(random_() % 2 == 0 ? int8 : char16, "DESTROYED!", ++last_id_);
  }

  std::mt19937 random_;
  HprofBuilder file_;
  std::map<std::string, Id> classes_;
  Id id_count_ = 0;
  Id last_id_ = 0;
};

}  // namespace

int main(int argc, char** argv) {
  if (argc != 2) return 2;
  const std::filesystem::path folder = argv[1];
  std::filesystem::create_directories(folder);
  unsigned seed = 0;
  for (const Family& family : families()) {
    for (int i = 0; i < 12; ++i, ++seed) RandomHeap(family, seed).file().write(folder / std::to_string(seed));
  }
}
