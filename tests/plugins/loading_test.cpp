// Plug-ins that each link Tenure, in a host that may use it too. The loader decides which of them share a
// copy.
#include <dlfcn.h>

#include <filesystem>
#include <stdexcept>
#include <string>
#include <thread>
#include <vector>

#include "plugins/plugin.hpp"
#include "support/leaving_main.hpp"
#include "support/process.hpp"
#include "support/temporary_directory.hpp"

namespace tenure::test {
namespace {

struct Loading {
  const char* file;
  int scope;
};

struct Loaded {
  void* handle;
  const Plugin* functions;

  const Plugin* operator->() const { return functions; }
};

// Loading changes a process for good, so each test does it in a child.
class Plugins : public testing::TestWithParam<Loading> {
 protected:
  // Each name is a separate copy.
  Loaded load(const std::string& name, Loading how = GetParam()) {
    const std::string path = folder_.path(name);
    std::filesystem::copy_file(how.file, path, std::filesystem::copy_options::skip_existing);
    void* const handle = ::dlopen(path.c_str(), RTLD_LAZY | how.scope);
    if (handle == nullptr) throw std::runtime_error(::dlerror());
    return {handle, reinterpret_cast<decltype(&plugin)>(::dlsym(handle, "plugin"))()};
  }

  // With the host, if it uses Tenure.
  std::vector<const Plugin*> load_users(const std::vector<Loading>& loadings) {
    std::vector<const Plugin*> users;
    if (plugin != nullptr) users.push_back(plugin());
    for (const Loading how : loadings) users.push_back(load(std::to_string(users.size()), how).functions);
    return users;
  }

  // On a thread that ends, so that the only owners left are the plug-in's.
  void store(const Plugin* user, int value) { std::thread(user->store, value, &deaths).join(); }

  void expect_each_works_and_outlasts_the_others(const std::vector<const Plugin*>& users) {
    const int count = static_cast<int>(users.size());
    for (int index = 0; index < count; ++index) {
      users[index]->open_heap();
      store(users[index], index);
      EXPECT_TRUE(users[index]->reports_errors());
    }
    for (int closed = 0; closed < count; ++closed) {
      for (int index = closed; index < count; ++index) EXPECT_EQ(users[index]->load(), index);
      users[closed]->close_heap();
    }
    EXPECT_EQ(deaths, 3 * count);
  }

  std::atomic<int> deaths = 0;

 private:
  TemporaryDirectory folder_;
};

const std::vector<Loading> all_loadings{{OPEN_PLUGIN, RTLD_LOCAL},
                                        {SCRIPTED_PLUGIN, RTLD_GLOBAL},
                                        {OPEN_PLUGIN, RTLD_GLOBAL},
                                        {SCRIPTED_PLUGIN, RTLD_LOCAL}};

TEST_P(Plugins, FourEachCreateAHeap) {
  EXPECT_PASSES_IN_CHILD(expect_each_works_and_outlasts_the_others(load_users(std::vector(4, GetParam()))));
}

TEST_P(Plugins, OneWorksBesideOneOfAnyOtherKind) {
  for (const Loading other : all_loadings)
    EXPECT_PASSES_IN_CHILD(expect_each_works_and_outlasts_the_others(load_users({GetParam(), other})));
}

TEST_P(Plugins, TwoWorkInTheChildOfAFork) {
  if (under_thread_sanitizer || under_emulation()) GTEST_SKIP() << "Neither allows threads in the child";
  EXPECT_PASSES_IN_CHILD({
    const std::vector users = load_users({GetParam(), GetParam()});
    for (const Plugin* user : users) store(user, 5);
    expect_success_after_fork([&] {
      for (const Plugin* user : users) EXPECT_EQ(user->load(), 5);
    });
  });
}

TEST_P(Plugins, OneIsClosedWithObjectsAndAThreadThatOutliveItAndIsLoadedAgain) {
  EXPECT_PASSES_IN_CHILD({
    const Plugin* const other = load_users({GetParam()}).front();
    store(other, 1);
    for (int round = 2; round < 5; ++round) {
      std::thread([&] {
        const Loaded visitor = load("visitor");
        visitor->store(round, &deaths);
        EXPECT_EQ(visitor->load(), round);
        visitor->store(round, &deaths);
        EXPECT_EQ(::dlclose(visitor.handle), 0);
      }).join();
      EXPECT_EQ(other->load(), 1);
    }
  });
}

TEST_P(Plugins, OneThatClosedItsHeapOpensAnotherWhenItIsLoadedAgain) {
  EXPECT_PASSES_IN_CHILD({
    for (int round = 0; round < 3; ++round) {
      deaths = 0;
      const Loaded visitor = load("visitor");
      expect_each_works_and_outlasts_the_others({visitor.functions});
      EXPECT_EQ(::dlclose(visitor.handle), 0);
    }
  });
}

TEST_P(Plugins, TwoThatAnotherThreadLoadedLetTheProcessEndAfterMain) {
  if (under_a_sanitizer || under_emulation())
    GTEST_SKIP() << "These have threads of their own, or cannot follow";
  const auto use_and_leave = [&] {
    std::thread([&] {
      for (const Plugin* user : load_users({GetParam(), GetParam()})) {
        store(user, 5);
        if (user->load() != 5) std::abort();
      }
    }).join();
  };
  EXPECT_EQ(status_after_main_leaves(use_and_leave), 0);
}

INSTANTIATE_TEST_SUITE_P(Each, Plugins, testing::ValuesIn(all_loadings));

}  // namespace
}  // namespace tenure::test

// That two copies define the same variables is the subject here.
// NOLINTNEXTLINE(bugprone-reserved-identifier, readability-identifier-naming): the sanitizer's own name
extern "C" const char* __asan_default_options() { return "detect_odr_violation=0"; }
