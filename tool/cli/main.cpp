// The command line: its grammar, and how failures end. Each command's work is in NAME_command.cpp.
#include <cerrno>
#include <csignal>
#include <cstdio>
#include <exception>
#include <new>
#include <sstream>
#include <string>
#include <string_view>
#include <system_error>

#include <fmt/core.h>
#include <CLI/CLI.hpp>

#include "cli/diff_command.hpp"
#include "cli/exit_status.hpp"
#include "cli/gclog_command.hpp"
#include "cli/histogram_command.hpp"
#include "cli/leaks_command.hpp"
#include "cli/show_command.hpp"
#include "cli/why_command.hpp"
#include "io/text.hpp"

namespace tenure::cli {
namespace {

class CommandLine {
 public:
  CommandLine() {
    app_.set_version_flag("--version", "tenure " TENURE_VERSION_STRING);
    app_.require_subcommand(0, 1);
    app_.footer(
        "Exit status: 0 when the input was analysed, 1 with --fail-on-leak if a leak was found,\n"
        "2 for unusable input or arguments.");
    add_leaks();
    add_histogram();
    add_why();
    add_show();
    add_diff();
    add_gclog();
  }

  ExitStatus run(int argc, char** argv) {
    try {
      app_.parse(argc, argv);
    } catch (const CLI::Success& request) {
      std::ostringstream help_or_version;
      app_.exit(request, help_or_version);
      fmt::print("{}", help_or_version.str());
      return ExitStatus::analysed;
    }
    if (app_.get_subcommands().empty()) throw CLI::RequiredError("A command");
    return status_;
  }

 private:
  // Returns the command, for its options to be bound to `arguments`.
  template <class Arguments>
  CLI::App& add_command(const std::string& name, const std::string& description,
                        ExitStatus (*run_command)(const Arguments&), Arguments& arguments) {
    CLI::App& command = *app_.add_subcommand(name, description);
    command.callback([this, run_command, &arguments] { status_ = run_command(arguments); });
    command.add_flag("--json", arguments.json, "Print the complete result as JSON, with sizes in bytes");
    return command;
  }

  void add_gclog() {
    CLI::App& command = add_command(
        "gclog", "Pause percentiles, allocation rate, and whether the heap after collection keeps growing",
        run_gclog, gclog_);
    command
        .add_option("FILE", gclog_.file,
                    "What -Xlog:gc or -Xlog:gc* wrote, in Tenure or HotSpot; may be gzip")
        ->required();
    command.add_option("--html", gclog_.html, "Also write a page with charts of the heap and the pauses")
        ->type_name("PAGE");
    command.add_flag("--fail-on-leak", gclog_.fail_on_leak, "Exit with status 1 if the heap keeps growing");
  }

  static CLI::Option* add_number(CLI::App& command, const std::string& option, DumpArgument& dump,
                                 const std::string& name) {
    return command.add_option(option, dump.number, "Which dump to read, if " + name + " holds several")
        ->check(CLI::Range(1, 1'000'000))
        ->capture_default_str();
  }

  static void add_dump(CLI::App& command, DumpArgument& dump, const std::string& name = "DUMP",
                       const std::string& number_option = "--dump") {
    command.add_option(name, dump.file, "An HPROF heap dump, plain or gzip")->required();
    add_number(command, number_option, dump, name);
    command.add_option("--mapping", dump.mapping, "Undo obfuscation with ProGuard's or R8's mapping file")
        ->type_name("FILE");
    command.add_flag("--no-index", dump.keeps_no_index,
                     "Neither use nor keep an index of a large dump in ~/.cache/tenure");
  }

  // `option` gives the earlier dump's file.
  static void add_earlier_dump(CLI::App& command, DumpArgument& dump, CLI::Option* option,
                               const std::string& prefix) {
    add_number(command, prefix + "-dump", dump, "BEFORE")->needs(option);
    command
        .add_option(prefix + "-mapping", dump.mapping,
                    "The mapping file of BEFORE, if that is of another build")
        ->type_name("FILE")
        ->needs(option);
  }

  static void add_top(CLI::App& command, std::size_t& top, const std::string& things) {
    command.add_option("--top", top, "How many " + things + " the text shows")
        ->check(CLI::Range(1, 1'000'000'000))
        ->capture_default_str();
  }

  void add_leaks() {
    CLI::App& command = add_command(
        "leaks", "Rank leak suspects, each with its chain and the reference to cut", run_leaks, leaks_);
    add_dump(command, leaks_.dump);
    add_top(command, leaks_.top, "suspects");
    CLI::Option* since =
        command.add_option("--since", leaks_.since.file, "Suspect what has grown since this earlier dump")
            ->type_name("BEFORE")
            ->check([](const std::string& file) { return file.empty() ? "it needs a file" : ""; });
    add_earlier_dump(command, leaks_.since, since, "--since");
    command.add_option("--ignore", leaks_.ignore, "Pass over the suspects whose signatures this file lists")
        ->type_name("FILE");
    command
        .add_option("--html", leaks_.html, "Also write a page with the chains and a treemap of retained size")
        ->type_name("PAGE");
    command.add_flag("--no-contents", leaks_.omits_contents,
                     "Leave the objects' fields, strings and entries out of the page");
    command.add_flag("--fail-on-leak", leaks_.fail_on_leak, "Exit with status 1 if there is a suspect");
  }

  void add_histogram() {
    CLI::App& command =
        add_command("histogram", "Count, shallow size and retained size by class", run_histogram, histogram_);
    add_dump(command, histogram_.dump);
    add_top(command, histogram_.top, "classes");
    command.add_option("--sort", histogram_.sort, "The column to sort by")
        ->check(CLI::IsMember({"retained", "shallow", "count"}))
        ->capture_default_str();
  }

  void add_why() {
    CLI::App& command =
        add_command("why", "Show what keeps an object, or a class's instances, alive", run_why, why_);
    add_dump(command, why_.dump);
    command
        .add_option("CLASS-OR-ID", why_.target,
                    "A class, whose subclasses count too, or an id such as 0x7f10")
        ->required();
    add_top(command, why_.top, "holders");
  }

  void add_show() {
    CLI::App& command = add_command(
        "show", "Look inside an object: its fields, text and entries, and what holds it", run_show, show_);
    add_dump(command, show_.dump);
    command
        .add_option("OBJECT", show_.target,
                    "An id such as 0x7f10, a class, or a path from either such as Cache.INSTANCE.entries")
        ->required();
    command.add_option("--top", show_.top, "How many entries and referrers to show, in JSON too")
        ->check(CLI::Range(1, 1'000'000'000))
        ->capture_default_str();
    command.add_option("--skip", show_.skip, "How many entries to pass over first")
        ->check(CLI::NonNegativeNumber);
  }

  void add_diff() {
    CLI::App& command =
        add_command("diff", "Show which classes grew or shrank between two dumps", run_diff, diff_);
    CLI::Option* before = command.add_option("BEFORE", diff_.before.file, "An earlier dump")->required();
    add_earlier_dump(command, diff_.before, before, "--before");
    add_dump(command, diff_.after, "AFTER", "--after-dump");
    add_top(command, diff_.top, "classes");
  }

  CLI::App app_{"Finds memory leaks in heap dumps and GC logs from Tenure, the JVM and Android.", "tenure"};
  LeaksArguments leaks_;
  HistogramArguments histogram_;
  WhyArguments why_;
  ShowArguments show_;
  DiffArguments diff_;
  GclogArguments gclog_;
  ExitStatus status_ = ExitStatus::analysed;
};

void finish_output() {
  if (std::fflush(stdout) != 0 || std::ferror(stdout) != 0)
    throw std::system_error(errno, std::generic_category(), "cannot write to standard output");
}

// A message may have several lines, and may quote an input file.
ExitStatus fail(const std::string& message) {
  std::istringstream lines("tenure: " + message);
  for (std::string line; std::getline(lines, line);)
    std::fprintf(stderr, "%s\n", io::printable(line).c_str());
  return ExitStatus::unusable;
}

ExitStatus run_and_report(int argc, char** argv) {
  std::signal(SIGXFSZ, SIG_IGN);  // so that a file past its size limit is an error like a full disk
  try {
    const ExitStatus status = CommandLine().run(argc, argv);
    finish_output();
    return status;
  } catch (const CLI::ParseError& error) {
    return fail(fmt::format("{}\nRun with --help for the commands and their options.", error.what()));
  } catch (const std::bad_alloc&) {
    return fail("out of memory: this input needs more than the process may have");
  } catch (const std::exception& error) {
    return fail(error.what());
  }
}

}  // namespace
}  // namespace tenure::cli

int main(int argc, char** argv) { return static_cast<int>(tenure::cli::run_and_report(argc, argv)); }
