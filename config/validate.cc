#include "config/validate.h"

#include <algorithm>
#include <array>
#include <set>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "common/command/placeholders.h"
#include "config/machine_selector.h"
#include "config/settings.h"
#include "config/split_suites.h"
#include "config/validate_suite.h"
#include "formats/harnesses/harness.h"
#include "formats/harnesses/benchmarkdotnet.h"
#include "formats/files/read.h"
#include "common/status/status.h"
#include "common/text/escape.h"
#include "common/text/suggest.h"

namespace perflab::config {
namespace {

constexpr size_t kLongestName = 128;
constexpr int kMostSuites = 200;
constexpr int kMostConfigurations = 100;
constexpr size_t kLargestConfig = size_t{256} << 10U;
constexpr uint32_t kLargestBatch = 200;
constexpr int64_t kLongestTimeoutSeconds = int64_t{7} * 24 * 3600;

constexpr std::array<absl::string_view, 10> kBuiltInPlaceholders = {
    "output", "product",   "revision", "configuration", "os",
    "arch",   "benchmark", "filter",   "args",          "seed"};

absl::Status CheckEnvironment(const google::protobuf::Map<std::string, std::string>& env) {
  for (const auto& [name, value] : env) {
    if (name.empty() || absl::StrContains(name, '=') || absl::StrContains(name + value, '\0')) {
      return BadInput(text::Quoted(name), " cannot be an environment variable");
    }
  }
  return absl::OkStatus();
}

absl::Status CheckCommand(absl::string_view key, const v1::OsCommand& by_os) {
  for (const auto& [os, command] : by_os.by_os()) {
    const std::string text = command::TextOf(command);
    if (absl::StripAsciiWhitespace(text).empty()) return BadInput("\"", key, "\" is empty");
    if (absl::StrContains(text, '\0')) return BadInput("\"", key, "\" holds a NUL character");
  }
  return absl::OkStatus();
}

absl::Status CheckTimeout(absl::string_view key, const google::protobuf::Duration& timeout) {
  if (timeout.seconds() < 0 || timeout.nanos() < 0 || timeout.seconds() > kLongestTimeoutSeconds) {
    return BadInput("\"", key, "\" must be more than zero and at most 7 days");
  }
  return absl::OkStatus();
}

absl::Status CheckListing(const v1::Suite& suite) {
  if (suite.batch() > kLargestBatch) {
    return BadInput("\"batch\" may be at most ", kLargestBatch,
                    "; write batch = \"all\" to launch the suite whole");
  }
  const bool lists = !suite.list().by_os().empty();
  if (lists && suite.batch() == 0) return BadInput(R"("list" has no use with batch = "all")");
  if (suite.format() == kCommandFormat && suite.batch() > 1) {
    return BadInput("a timed command is one benchmark, so \"batch\" must be 1");
  }
  for (const auto& [os, run] : suite.run().by_os()) {
    if (lists && !command::UsesPlaceholder(run, "benchmark")) {
      return BadInput(R"(with "list", "run" must say where a name goes, with {benchmark})");
    }
    if (!lists && command::UsesPlaceholder(run, "benchmark")) {
      return BadInput("{benchmark} needs a \"list\" command that prints one name a line");
    }
  }
  return absl::OkStatus();
}

bool IsBenchmarkDotNet(const v1::Suite& suite) {
  return HasRun(suite) && std::ranges::all_of(suite.run().by_os(), [&](const auto& run) {
           return formats::FormatOfSuite(suite.format(), command::TextOf(run.second)) ==
                  formats::kBenchmarkDotNet;
         });
}

// Otherwise every runtime would seem as fast as the next.
absl::Status CheckRuntime(const std::string& runtime, bool is_used) {
  if (absl::StrContains(runtime, '\0')) return BadInput("\"runtime\" holds a NUL character");
  if (runtime.empty() || is_used) return absl::OkStatus();
  return BadInput(R"("runtime" is for a BenchmarkDotNet suite: one whose "run" has )",
                  R"(--exporters json --artifacts {output}, or with format = "benchmarkdotnet")");
}

template <typename Named>
absl::Status CheckAll(absl::string_view what, const google::protobuf::RepeatedPtrField<Named>& all,
                      int most, absl::Status (*check)(const Named&)) {
  if (all.size() > most) return BadInput("a project may have at most ", most, " ", what, "s");
  std::set<std::string> names;
  for (const Named& one : all) {
    const std::string place = absl::StrCat(what, " ", text::Quoted(one.name()));
    RETURN_IF_ERROR(WithContext(place, check(one)));
    if (!names.insert(one.name()).second) return BadInput(place, " is declared twice");
  }
  return absl::OkStatus();
}

}  // namespace

absl::Status CheckName(absl::string_view what, absl::string_view name) {
  if (name.empty()) return BadInput("the ", what, " needs a name");
  if (name.size() > kLongestName || text::Printable(name) != name ||
      absl::StripAsciiWhitespace(name) != name) {
    return BadInput(text::Quoted(name), " cannot name a ", what, "; use up to ", kLongestName,
                    " bytes of printable text, with no space at either end");
  }
  return absl::OkStatus();
}

absl::Status CheckSuite(const v1::Suite& suite) {
  RETURN_IF_ERROR(CheckName("suite", suite.name()));
  RETURN_IF_ERROR(CheckServer(suite));
  RETURN_IF_ERROR(CheckBuildMeasures(suite));
  RETURN_IF_ERROR(CheckCommand("fetch", suite.fetch()));
  RETURN_IF_ERROR(CheckCommand("build", suite.build()));
  RETURN_IF_ERROR(CheckCommand("setup", suite.setup()));
  RETURN_IF_ERROR(CheckCommand("list", suite.list()));
  RETURN_IF_ERROR(CheckCommand("run", suite.run()));
  RETURN_IF_ERROR(CheckCommand("server", suite.server()));
  RETURN_IF_ERROR(CheckCommand("trace", suite.trace()));
  RETURN_IF_ERROR(CheckCommand("disassemble", suite.disassemble()));
  if (!suite.secrets().empty() && suite.fetch().by_os().empty()) {
    return BadInput("secrets reach only a suite's fetch command, and this one has none");
  }
  RETURN_IF_ERROR(CheckEnvironment(suite.env()));
  RETURN_IF_ERROR(CheckTimeout("timeout", suite.timeout()));
  RETURN_IF_ERROR(CheckTimeout("build_timeout", suite.build_timeout()));
  RETURN_IF_ERROR(CheckTimeout("ready_timeout", suite.ready_timeout()));
  RETURN_IF_ERROR(CheckTimeout("warm_up", suite.warm_up()));
  std::vector<std::string> known = formats::FormatNames();
  known.insert(known.end(), {std::string(kCommandFormat), std::string(formats::kPatternFormat)});
  if (!suite.format().empty() && std::ranges::find(known, suite.format()) == known.end()) {
    return BadInput("unknown format ", text::Quoted(suite.format()), "; ",
                    text::Suggest(suite.format(), known));
  }
  RETURN_IF_ERROR(formats::CheckPattern(suite.format(), suite.pattern()));
  RETURN_IF_ERROR(CheckRuntime(suite.runtime(), IsBenchmarkDotNet(suite)));
  return CheckListing(suite);
}

absl::Status CheckConfiguration(const v1::Configuration& configuration) {
  RETURN_IF_ERROR(CheckName("configuration", configuration.name()));
  RETURN_IF_ERROR(CheckEnvironment(configuration.env()));
  for (const auto& [name, value] : configuration.vars()) {
    RETURN_IF_ERROR(CheckName("variable", name));
    if (std::ranges::find(kBuiltInPlaceholders, name) != kBuiltInPlaceholders.end()) {
      return BadInput("{", name, "} is built in; give the variable another name");
    }
  }
  return MachineSelector::Parse(configuration.on()).status();
}

absl::Status CheckProject(const v1::ProjectConfig& config) {
  if (config.ByteSizeLong() > kLargestConfig) {
    return BadInput("the configuration is over 256 KiB; move long commands into scripts");
  }
  RETURN_IF_ERROR(CheckName("project", config.project()));
  RETURN_IF_ERROR(CheckSettings(config.settings()));
  RETURN_IF_ERROR(CheckAll("suite", config.suites(), kMostSuites, CheckSuite));
  RETURN_IF_ERROR(
      CheckAll("configuration", config.configurations(), kMostConfigurations, CheckConfiguration));
  for (const v1::Configuration& configuration : config.configurations()) {
    RETURN_IF_ERROR(WithContext("configuration " + text::Quoted(configuration.name()),
                       CheckRuntime(configuration.runtime(),
                                    std::ranges::any_of(config.suites(), IsBenchmarkDotNet))));
    // They are built in only there, since projects had such variables before.
    if (std::ranges::any_of(config.suites(), HasServer) &&
        (configuration.vars().contains("host") || configuration.vars().contains("port"))) {
      return BadInput("configuration ", text::Quoted(configuration.name()),
                      ": with a \"server\", {host} and {port} are built in; rename the variable");
    }
  }
  for (const v1::Suite& suite : config.suites()) {
    if (!config.has_repository() && !TakesReleaseLabels(suite)) {
      return BadInput("suite ", text::Quoted(suite.name()), " has nothing to measure; add ",
                      R"(repository = "." at the top, or give the suite a "fetch" command)");
    }
  }
  return absl::OkStatus();
}

bool TakesReleaseLabels(const v1::Suite& suite) {
  return !suite.fetch().by_os().empty() || absl::StrContains(suite.runtime(), "{revision}");
}

absl::Status RequireSuite(const v1::ProjectConfig& config) {
  if (!config.suites().empty()) return absl::OkStatus();
  return BadInput("there is no suite; add a [suites.NAME] table with a \"run\" command");
}

}  // namespace perflab::config
