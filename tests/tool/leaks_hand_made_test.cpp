// `tenure leaks` on dumps that no JVM makes: ART's records, Tenure's conventions and odd shapes.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "hprof_builder.hpp"
#include "leaks_report.hpp"
#include "run_command.hpp"
#include "support/temporary_directory.hpp"

namespace tenure::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;
using Builder = HprofBuilder;

class HandMadeLeaks : public testing::Test {
 protected:
  explicit HandMadeLeaks(Builder builder = Builder()) : heap(std::move(builder)) {}

  Id subclass(std::string name, Id super, std::vector<Builder::Field> fields = {}) {
    return heap.add_class(
        {.name = std::move(name), .super = super, .fields = std::move(fields), .instance_size = 24});
  }

  void hold(const std::string& owner, const std::string& field, Id target) {
    heap.add_class({.name = owner, .super = object, .statics = {{field, Builder::object, target}}});
  }

  Id bytes(std::size_t size) { return heap.add_primitive_array(Builder::int8, std::string(size, 'x')); }

  Id array_of(std::size_t count, const std::function<Id()>& make) {
    std::vector<Id> elements(count);
    std::ranges::generate(elements, make);
    return heap.add_object_array(array, elements);
  }

  nlohmann::json report() {
    heap.write(dump);
    return leaks_report(dump);
  }

  Builder heap;
  Id object = subclass("java.lang.Object", 0);
  Id array = subclass("java.lang.Object[]", object);
  Id reference = subclass("java.lang.ref.Reference", object, {{"referent"}, {"queueNext"}});
  Id weak = subclass("java.lang.ref.WeakReference", reference);
  TemporaryDirectory folder;
  std::string dump = folder.path("heap.hprof");
};

class ArtLeaks : public HandMadeLeaks {
 protected:
  ArtLeaks() : HandMadeLeaks(Builder("1.0.3", 4)) {}

  Id destroyed() { return heap.add_instance(activity, {{"mDestroyed", 1}}); }

  Id owner_of_native(std::uint64_t size) {
    const Id owner = bytes(1);
    const Id freer = heap.add_instance(thunk, {{"this$0", heap.add_instance(registry, {{"size", size}})}});
    heap.add_root(Builder::vm_internal, heap.add_instance(cleaner, {{"thunk", freer}, {"referent", owner}}));
    return owner;
  }

  Id registry = subclass("libcore.util.NativeAllocationRegistry", object, {{"size", Builder::int64}});
  Id thunk = subclass("libcore.util.NativeAllocationRegistry$CleanerThunk", object, {{"this$0"}});
  Id cleaner = subclass("sun.misc.Cleaner", reference, {{"thunk"}});
  Id wrapper = subclass("android.content.ContextWrapper", object, {{"mBase"}});
  Id activity =
      subclass("app.Main", subclass("android.app.Activity", wrapper, {{"mDestroyed", Builder::boolean}}));
  Id view = subclass("android.view.View", object,
                     {{"mContext"}, {"mParent"}, {"mAttachInfo"}, {"mWindowAttachCount", Builder::int32}});
};

TEST_F(ArtLeaks, OnlyAStronglyReachableDestroyedActivityLeaks) {
  hold("app.Leaky", "last", destroyed());
  hold("app.Careful", "last", heap.add_instance(weak, {{"referent", destroyed()}}));
  hold("app.Shown", "current", heap.add_instance(activity));
  heap.add_root(Builder::unreachable, destroyed());
  EXPECT_THAT(summary_of(report()), ElementsAre("android_activity: 1 app.Main, cut static app.Leaky.last"));
}

TEST_F(ArtLeaks, LikeChainsAreGroupedAndRankedBySize) {
  const Id link = subclass("app.Link", object, {{"next"}, {"screen"}});
  Id head = 0;
  for (int i = 0; i < 50'000; ++i) head = heap.add_instance(link, {{"next", head}, {"screen", destroyed()}});
  hold("app.One", "screen", destroyed());
  hold("app.Array", "screens", array_of(40'000, [&] { return destroyed(); }));
  hold("app.List", "head", head);
  EXPECT_THAT(summary_of(report()),
              testing::IsSupersetOf({"android_activity: 40000 app.Main, cut static app.Array.screens",
                                     "android_activity: 1 app.Main, cut static app.One.screen"}));
  const auto first = leaks_report(dump)["suspects"][0];
  EXPECT_EQ(first["count"], 50'000);
  EXPECT_EQ(first["objects"].size(), 1000);
}

TEST_F(ArtLeaks, JsonListsEverySuspectAndTextTheFirstFew) {
  for (int i = 0; i < 150; ++i) hold("app.Holder" + std::to_string(i), "screen", destroyed());
  EXPECT_EQ(report()["suspects"].size(), 150);
  const std::string text = run_tenure({"leaks", "--top", "2", dump}).out;
  EXPECT_THAT(text, HasSubstr("\n2. Destroyed Activity app.Main"));
  EXPECT_THAT(text, Not(HasSubstr("\n3. ")));
  EXPECT_THAT(text, HasSubstr("More suspects: 148"));
}

TEST_F(ArtLeaks, ALiveActivityThatRemembersADestroyedOneIsCutThere) {
  const Id page = subclass("app.Page", activity, {{"previous"}});
  const Id closed = heap.add_instance(page, {{"mDestroyed", 1}});
  hold("app.Navigator", "current", heap.add_instance(page, {{"previous", closed}}));
  EXPECT_THAT(summary_of(report()), ElementsAre("android_activity: 1 app.Page, cut app.Page.previous"));
}

TEST_F(ArtLeaks, OnlyTheTopOfADeadViewHierarchyIsReported) {
  const Id decor = subclass("com.android.internal.policy.DecorView", view);
  const Id top = heap.add_instance(decor, {{"mWindowAttachCount", 1}});
  hold("app.Toast", "label", heap.add_instance(view, {{"mParent", top}, {"mWindowAttachCount", 1}}));
  hold("app.Cache", "row", heap.add_instance(view, {{"mWindowAttachCount", 3}}));
  hold("app.Unshown", "root", heap.add_instance(decor));
  hold("app.Shown", "root", heap.add_instance(decor, {{"mWindowAttachCount", 1}, {"mAttachInfo", bytes(1)}}));
  EXPECT_THAT(
      summary_of(report()),
      ElementsAre("android_view: 1 com.android.internal.policy.DecorView, cut static app.Toast.label"));
}

TEST_F(ArtLeaks, AFragmentLeaksOnceItHasLeftItsManager) {
  const Id fragment =
      subclass("android.app.Fragment", object, {{"mFragmentManager"}, {"mCalled", Builder::boolean}});
  hold("app.Removed", "page", heap.add_instance(fragment, {{"mCalled", 1}}));
  hold("app.Added", "page", heap.add_instance(fragment, {{"mCalled", 1}, {"mFragmentManager", bytes(1)}}));
  hold("app.Fresh", "page", heap.add_instance(fragment));
  EXPECT_THAT(summary_of(report()),
              ElementsAre("android_fragment: 1 android.app.Fragment, cut static app.Removed.page"));
}

TEST_F(ArtLeaks, WindowsAndMessageQueues) {
  const Id window = subclass("android.view.Window", object, {{"mDestroyed", Builder::boolean}});
  const Id queue = subclass("android.os.MessageQueue", object, {{"mQuitting", Builder::boolean}});
  hold("app.Old", "window", heap.add_instance(window, {{"mDestroyed", 1}}));
  hold("app.New", "window", heap.add_instance(window));
  hold("app.Finished", "queue", heap.add_instance(queue, {{"mQuitting", 1}}));
  hold("app.Looping", "queue", heap.add_instance(queue));
  hold("android.os.Internal", "queue", heap.add_instance(queue, {{"mQuitting", 1}}));
  EXPECT_THAT(summary_of(report()),
              ElementsAre("android_window: 1 android.view.Window, cut static app.Old.window",
                          "android_message_queue: 1 android.os.MessageQueue, cut static app.Finished.queue"));
}

TEST_F(ArtLeaks, ASubclasssFieldsOfTheFrameworksNamesAreNotRead) {
  const Id fragment =
      subclass("android.app.Fragment", object, {{"mFragmentManager"}, {"mCalled", Builder::boolean}});
  const Id page = subclass("app.Page", fragment, {{"mFragmentManager"}, {"mCalled", Builder::boolean}});
  const Id decor = subclass("app.DecorView", view, {{"mAttachInfo"}});
  const auto hold_both = [&](Id type, const std::string& own, const std::string& inherited,
                             const char* flag) {
    hold("app.Closed", own, heap.add_instance(type, {{own, bytes(1)}, {flag, 1}}));
    hold("app.Open", own, heap.add_instance(type, {{inherited, bytes(1)}, {flag, 1}}));
  };
  hold_both(page, "mFragmentManager", "android.app.Fragment.mFragmentManager",
            "android.app.Fragment.mCalled");
  hold_both(decor, "mAttachInfo", "android.view.View.mAttachInfo", "mWindowAttachCount");
  EXPECT_THAT(signatures_of(report()),
              ElementsAre("android_fragment app.Page in static app.Closed.mFragmentManager",
                          "android_view app.DecorView in static app.Closed.mAttachInfo"));
}

TEST_F(ArtLeaks, AStrippedDumpKeepsItsFragmentLeak) {
  const Id string = subclass("java.lang.String", object, {{"value"}});
  const Id destroyed_state = heap.new_id();
  const Id resumed_state = heap.new_id();
  const Id state = heap.add_class({.name = "androidx.lifecycle.Lifecycle$State",
                                   .super = subclass("java.lang.Enum", object, {{"name"}}),
                                   .statics = {{"DESTROYED", Builder::object, destroyed_state},
                                               {"RESUMED", Builder::object, resumed_state}}});
  const Id lifecycle = subclass("androidx.lifecycle.LifecycleRegistry", object, {{"state"}});
  const Id fragment = subclass("androidx.fragment.app.Fragment", object, {{"mLifecycleRegistry"}});
  for (const auto& [owner, constant] :
       {std::pair("app.Closed", destroyed_state), {"app.Open", resumed_state}}) {
    heap.add_instance(state, {{"name", heap.add_instance(string, {{"value", bytes(9)}})}}, constant);
    hold(owner, "page",
         heap.add_instance(fragment,
                           {{"mLifecycleRegistry", heap.add_instance(lifecycle, {{"state", constant}})}}));
  }
  EXPECT_THAT(signatures_of(report()), ElementsAre(testing::EndsWith("Fragment in static app.Closed.page")));
}

TEST_F(ArtLeaks, TheConcurrentMessageQueuesHaveQuitInTheirOwnWays) {
  const Id queue = subclass("android.os.MessageQueue", object,
                            {{"mQuitting", Builder::boolean},
                             {"mQuittingValue", Builder::boolean},
                             {"mMptrRefCountValue", Builder::int64},
                             {"mStack"}});
  const Id mark = bytes(1);
  const Id stack = heap.add_class({.name = "android.os.MessageStack",
                                   .fields = {{"mTopValue"}},
                                   .statics = {{"QUITTING_NODE_OBJ", Builder::object, mark}}});
  const Id message = subclass("android.os.Message", object, {{"obj"}});
  const auto topped_by = [&](Id payload) {
    return heap.add_instance(stack, {{"mTopValue", heap.add_instance(message, {{"obj", payload}})}});
  };
  hold("app.Flagged", "queue", heap.add_instance(queue, {{"mQuittingValue", 1}}));
  hold("app.TornDown", "queue", heap.add_instance(queue, {{"mMptrRefCountValue", std::uint64_t{1} << 63}}));
  hold("app.Marked", "queue", heap.add_instance(queue, {{"mStack", topped_by(mark)}}));
  hold("app.Looping", "queue",
       heap.add_instance(queue, {{"mStack", topped_by(0)}, {"mMptrRefCountValue", 2}}));
  EXPECT_THAT(signatures_of(report()), testing::UnorderedElementsAre(
                                           HasSubstr("Flagged"), HasSubstr("TornDown"), HasSubstr("Marked")));
}

TEST_F(HandMadeLeaks, ADumpFromHprofConvIsStillAndroids) {
  Builder converted("1.0.2", 4);
  const Id base = converted.add_class({.name = "java.lang.Object", .fields = {{"shadow$_klass_"}}});
  converted.add_root(Builder::unknown, converted.add_instance(converted.add_class(
                                           {.name = "app.Main", .super = base, .instance_size = 4000})));
  converted.write(dump);
  const auto result = leaks_report(dump);
  EXPECT_EQ(result["producer"], "android");
  EXPECT_GE(result["totals"]["reachable_size"], 4000);
}

TEST_F(HandMadeLeaks, TheBufferCleanerOfJdk26OwnsMemoryUntilItLeavesItsList) {
  const Id freer = subclass("java.nio.DirectByteBuffer$Deallocator", object,
                            {{"address", Builder::int64}, {"capacity", Builder::int32}});
  const Id cleaner = subclass("java.nio.BufferCleaner$PhantomCleaner", reference, {{"action"}, {"node"}});
  for (const Id node : {bytes(1), Id{0}})
    heap.add_instance(
        cleaner, {{"action", heap.add_instance(freer, {{"address", 8}, {"capacity", 500}})}, {"node", node}});
  EXPECT_EQ(report()["totals"]["native_buffer_size"], 500);
}

TEST_F(HandMadeLeaks, VirtualThreadsWithoutStacksAreWarnedOfAndWhatTheyHoldIsShown) {
  const Id thread = subclass("java.lang.VirtualThread", object, {{"cont"}, {"carrierThread"}});
  const Id continuation = subclass("jdk.internal.vm.Continuation", object, {{"tail"}});
  const Id request = subclass("app.Request", object, {{"body"}});
  hold("app.Server", "threads", array_of(5, [&] {
         heap.add_instance(request, {{"body", bytes(1 << 20)}});
         return heap.add_instance(thread, {{"cont", heap.add_instance(continuation, {{"tail", bytes(1)}})}});
       }));
  const auto largest = report()["unreachable"]["classes"][0];
  EXPECT_EQ(largest["largest"]["class"], "app.Request");
  EXPECT_GT(largest["size"], 5 << 20);
  EXPECT_THAT(run_tenure({"leaks", dump}).out,
              testing::AllOf(HasSubstr("stacks of 5 parked virtual threads"),
                             HasSubstr("99% of the dump, seems unreachable")));
}

TEST_F(ArtLeaks, AServiceThatOnlyABinderHoldsIsLabelled) {
  const Id service = subclass("android.app.Service", object);
  const Id map = subclass("android.util.ArrayMap", object, {{"mArray"}});
  const Id running =
      heap.add_instance(map, {{"mArray", array_of(1, [&] { return heap.add_instance(service); })}});
  heap.add_root(Builder::vm_internal,
                heap.add_instance(subclass("android.app.ActivityThread", object, {{"mServices"}}),
                                  {{"mServices", running}}));
  const Id binder = subclass("app.Stub", subclass("android.os.Binder", object), {{"service"}});
  heap.add_root(Builder::jni_global, heap.add_instance(binder, {{"service", heap.add_instance(service)}}));

  const auto result = report();
  ASSERT_THAT(summary_of(result),
              ElementsAre("android_service: 1 android.app.Service, cut app.Stub.service"));
  EXPECT_THAT(result["suspects"][0]["reason"].get<std::string>(), HasSubstr("another process"));
}

TEST_F(ArtLeaks, WhatTheZygotePreloadsIsNoLeak) {
  hold("android.content.res.Resources", "sPreloadedDrawables", array_of(100, [&] { return bytes(100'000); }));
  for (int i = 0; i < 100; ++i) heap.add_root(Builder::vm_internal, bytes(100'000));
  EXPECT_THAT(summary_of(report()), IsEmpty());
}

TEST_F(ArtLeaks, TheFinalizerQueueIsFollowedThroughZombies) {
  const Id queue = heap.new_id();
  const Id finalizer = heap.add_class({.name = "java.lang.ref.FinalizerReference",
                                       .super = reference,
                                       .fields = {{"zombie"}},
                                       .statics = {{"queue", Builder::object, queue}}});
  Id head = 0;
  for (int i = 0; i < 1000; ++i)
    head = heap.add_instance(finalizer, {{"queueNext", head}, {"zombie", bytes(8)}});
  heap.add_instance(subclass("java.lang.ref.ReferenceQueue", object, {{"head"}}), {{"head", head}}, queue);
  EXPECT_THAT(summary_of(report()), ElementsAre("finalizer_backlog: 1000 byte[], cut nothing"));
}

TEST_F(ArtLeaks, NativeAllocationsOfGarbageAreCountedButNotSuspect) {
  const Id bitmap = owner_of_native(100 << 20);
  const auto garbage = report();
  EXPECT_EQ(garbage["totals"]["native_buffer_size"], 100 << 20);
  EXPECT_THAT(summary_of(garbage), IsEmpty());

  hold("app.Gallery", "image", bitmap);
  EXPECT_THAT(summary_of(report()), ElementsAre("native_buffers: 1 byte[], cut static app.Gallery.image"));
}

TEST_F(ArtLeaks, NativeMemoryIsChargedToTheLeakThatRetainsItAndCountsInTheRanking) {
  const Id viewer = subclass("app.Viewer", activity, {{"image"}});
  hold("app.Text", "last", heap.add_instance(viewer, {{"mDestroyed", 1}, {"image", bytes(10'000)}}));
  hold("app.Photo", "last",
       heap.add_instance(viewer, {{"mDestroyed", 1}, {"image", owner_of_native(80 << 20)}}));
  hold("app.Theme", "icon", owner_of_native(1 << 20));
  const auto result = report();
  ASSERT_THAT(summary_of(result), ElementsAre("android_activity: 1 app.Viewer, cut static app.Photo.last",
                                              "android_activity: 1 app.Viewer, cut static app.Text.last"));
  EXPECT_EQ(result["suspects"][0]["native_size"], 80 << 20);
  EXPECT_EQ(result["suspects"][1]["native_size"], 0);
}

TEST_F(HandMadeLeaks, APoolOfOneLargeObjectIsNoAccumulation) {
  const auto object_of = [&](const char* name, std::size_t size) {
    return heap.add_instance(subclass(name, object, {{"data"}}), {{"data", bytes(size)}});
  };
  const Id compiler = heap.add_instance(
      subclass("app.Compiler", object, {{"names"}, {"types"}}),
      {{"names", object_of("app.Names", 900'000)}, {"types", object_of("app.Types", 140'000)}});
  hold("app.Pool", "idle", heap.add_object_array(array, {compiler, bytes(20'000)}));
  EXPECT_THAT(summary_of(report()), IsEmpty());
}

TEST_F(HandMadeLeaks, TenuresOwnDumpsAreDescribedInCpp) {
  subclass("tenure::Heap", object);
  const Id screen = heap.add_instance(subclass("ui::Screen", object));
  const Id bus = heap.add_instance(subclass("ui::Bus", object, {{"listeners"}}),
                                   {{"listeners", array_of(1, [&] { return screen; })}});
  hold("tenure::roots::Global", "bus", bus);
  heap.add_instance(subclass("tenure::Watch", weak, {{"name"}}),
                    {{"referent", screen}, {"name", heap.add_primitive_array(Builder::int8, "closed")}});

  const auto result = report();
  ASSERT_THAT(summary_of(result), ElementsAre("watched_object: 1 ui::Screen, cut Field ui::Bus::listeners"));
  EXPECT_EQ(result["suspects"][0]["title"], "Watched ui::Screen \"closed\"");
  EXPECT_THAT(run_tenure({"leaks", dump}).out,
              testing::AllOf(HasSubstr("root (Root bus): ui::Bus 0x"), Not(HasSubstr("static"))));
}

TEST_F(HandMadeLeaks, HostileNamesStayText) {
  const std::string name = "app.\x1b]0;\x07{}%n\r\xff\xc2\x9b\"";
  const Id type = subclass(name, object, {{name}});
  hold(name + "Owner", name, array_of(3, [&] { return heap.add_instance(type, {{name, bytes(400'000)}}); }));
  const auto result = report();
  ASSERT_EQ(result["suspects"].size(), 1);
  EXPECT_THAT(result["suspects"][0]["title"].get<std::string>(), HasSubstr("app.\x1b]0;\x07{}%n\r"));

  for (const std::string& output :
       {run_tenure({"leaks", dump}).out, run_tenure({"leaks", "--json", dump}).out}) {
    EXPECT_THAT(output, HasSubstr("{}%n"));
    for (const char* control : {"\x1b", "\x07", "\r", "\xff", "\xc2\x9b"})
      EXPECT_THAT(output, Not(HasSubstr(control)));
  }
}

TEST_F(HandMadeLeaks, AListOfAlternatingClassesIsReportedAtItsHead) {
  const Id event = subclass("app.Event", object, {{"cause"}, {"data"}});
  const Id cause = subclass("app.Cause", object, {{"event"}});
  Id head = 0;
  for (int i = 0; i < 3000; ++i)
    head = heap.add_instance(event,
                             {{"cause", heap.add_instance(cause, {{"event", head}})}, {"data", bytes(1000)}});
  hold("app.Log", "last", head);
  EXPECT_THAT(summary_of(report()), ElementsAre("accumulation: 1 app.Event, cut static app.Log.last"));
}

std::size_t check_and_count(const nlohmann::json& tree) {
  std::size_t nodes = 1;
  std::uint64_t children_size = 0;
  for (const auto& child : tree["children"]) {
    children_size += child["retained_size"].get<std::uint64_t>();
    nodes += check_and_count(child);
  }
  EXPECT_LE(children_size, tree["retained_size"]);
  return nodes;
}

TEST_F(HandMadeLeaks, TheDominatorTreeMergesSiblingsFoldsListsAndIsBounded) {
  const Id link = subclass("app.Link", object, {{"next"}, {"data"}});
  Id head = 0;
  for (int i = 0; i < 5000; ++i) head = heap.add_instance(link, {{"next", head}, {"data", bytes(100)}});
  hold("app.List", "head", head);
  for (int i = 0; i < 4000; ++i) hold("app.Small" + std::to_string(i), "data", bytes(8));

  const auto result = report();
  const auto& tree = result["dominator_tree"];
  EXPECT_EQ(tree["retained_size"], result["totals"]["reachable_size"]);
  EXPECT_EQ(check_and_count(tree), 3001);
  const auto& links = tree["children"][0]["children"][0];
  EXPECT_EQ(links["name"], "app.Link");
  EXPECT_EQ(links["count"], 5000);
  EXPECT_EQ(links["children"][0]["name"], "byte[]");
  EXPECT_EQ(links["children"][0]["count"], 5000);
}

TEST_F(HandMadeLeaks, TheDominatorTreeSaysWhatIsTooDeepToList) {
  Id inner = bytes(1000);
  for (int i = 0; i < 30; ++i)
    inner =
        heap.add_instance(subclass("app.Layer" + std::to_string(i), object, {{"inner"}}), {{"inner", inner}});
  hold("app.Onion", "skin", inner);
  const auto result = report();
  const nlohmann::json* node = &result["dominator_tree"];
  for (; !node->at("children").empty(); node = &node->at("children")[0])
    EXPECT_EQ(node->at("unlisted_size"), 0);
  EXPECT_GT(node->at("unlisted_size"), 1000);
}

TEST_F(HandMadeLeaks, AMissingFileIsUnusableEvenWithFailOnLeak) {
  const CommandResult result = run_tenure({"leaks", "--fail-on-leak", dump});
  EXPECT_EQ(result.status, 2);
  EXPECT_THAT(result.err, HasSubstr("heap.hprof"));
}

}  // namespace
}  // namespace tenure::test
