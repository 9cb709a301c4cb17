#include "config/validate.h"

#include <algorithm>
#include <array>
#include <set>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "common/status/status.h"
#include "common/text/escape.h"
#include "config/machine_selector.h"
#include "config/settings.h"
#include "config/split_suites.h"
#include "config/validate_suite.h"

namespace perflab::config {
namespace {

constexpr size_t kLongestName = 128;
constexpr int kMostSuites = 200;
constexpr int kMostConfigurations = 100;
constexpr size_t kLargestConfig = size_t{256} << 10U;

constexpr std::array<absl::string_view, 10> kBuiltInPlaceholders = {
    "output", "product",   "revision", "configuration", "os",
    "arch",   "benchmark", "filter",   "args",          "seed"};

template <typename Named>
absl::Status CheckAll(absl::string_view what, const google::protobuf::RepeatedPtrField<Named>& all,
                      int most, absl::Status (*check)(const Named&)) {
  if (all.size() > most) return BadInput("a project may have at most ", most, " ", what, "s");
  std::set<std::string> names;
  for (const Named& one : all) {
    const std::string context = absl::StrCat(what, " ", text::Quoted(one.name()));
    RETURN_IF_ERROR(WithContext(context, check(one)));
    if (!names.insert(one.name()).second) return BadInput(context, " is declared twice");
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
    RETURN_IF_ERROR(
        WithContext("configuration " + text::Quoted(configuration.name()),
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
