#include <CLI/CLI.hpp>

#include <iostream>

#include "absl/strings/numbers.h"
#include "absl/strings/str_split.h"
#include "agent/daemon/agent.h"
#include "agent/machine/doctor.h"
#include "agent/machine/platform.h"
#include "common/protocol/time.h"
#include "common/rpc/connection.h"
#include "common/status/status.h"
#include "common/system/environment.h"
#include "common/system/exit_code.h"
#include "common/system/os.h"
#include "common/system/stop.h"

namespace perflab::agent {
namespace {

constexpr int kMostCpus = 1024;
constexpr double kBytesInGib = 1024.0 * 1024 * 1024;

// "0,2-3"
absl::StatusOr<std::vector<int>> ParseCpus(const std::string& text) {
  std::vector<int> cpus;
  for (const absl::string_view range : absl::StrSplit(text, ',', absl::SkipEmpty())) {
    const std::vector<absl::string_view> ends = absl::StrSplit(range, absl::MaxSplits('-', 1));
    int first = 0;
    int last = 0;
    if (!absl::SimpleAtoi(ends.front(), &first) || !absl::SimpleAtoi(ends.back(), &last) ||
        last < first || last >= kMostCpus) {
      return BadInput("--cpus takes processors' numbers, as in 2,4-7");
    }
    for (int cpu = first; cpu <= last; ++cpu) cpus.push_back(cpu);
  }
  return cpus;
}

struct Flags {
  AgentOptions options{.cache = {.builds = 20}};
  std::string data = (system::UserFolder() / "agent").string();
  std::string builds;
  std::string join_file;
  std::string join_code;
  std::string cpus;
  std::string longest_idle;
  bool service = false;
  double cache_gib = 20;
  bool until_input_ends = false;
};

absl::Status Run(Flags flags, bool doctor) {
  AgentOptions& options = flags.options;
  ASSIGN_OR_RETURN(options.cpus, ParseCpus(flags.cpus));
  if (doctor) return RunDoctor(options.cpus, std::cout);
  options.data = flags.data;
  options.builds = flags.builds;
  options.cache.bytes = static_cast<uint64_t>(flags.cache_gib * kBytesInGib);
  if (!flags.join_code.empty()) {
    ASSIGN_OR_RETURN(options.join, rpc::FromJoinCode(flags.join_code));
  } else if (!flags.join_file.empty()) {
    ASSIGN_OR_RETURN(options.join, rpc::LoadConnection(flags.join_file));
  }
  if (!flags.longest_idle.empty()) {
    options.longest_idle = protocol::ParseDurationOrZero(flags.longest_idle);
    if (options.longest_idle <= absl::ZeroDuration())
      return BadInput("--leave-when-idle takes a time such as 90s, 5m or 2h, not ",
                      text::Quoted(flags.longest_idle));
  }
  system::CatchStopSignals();
  if (flags.service) return JoinAsService(options);
  if (flags.until_input_ends) system::StopWhenInputEnds();
  return RunAgent(options);
}

void AddFlags(CLI::App& app, Flags& flags) {
  AgentOptions& options = flags.options;
  app.set_version_flag("--version", "perflab-agent " PERFLAB_VERSION);
  app.add_option("--join", flags.join_code,
                 "From `perflab token create --role join`; needed only the first time")
      ->type_name("CODE");
  app.add_option("--connection", flags.join_file, "The lab's join.json, in place of --join")
      ->type_name("FILE")
      ->excludes("--join");
  app.add_option("--data", flags.data, "Where to keep this machine's identity and builds")
      ->type_name("DIR")
      ->capture_default_str();
  app.add_option("--builds", flags.builds, "Keep builds there instead; agents may share it")
      ->type_name("DIR");
  app.add_option("--name", options.name, "The machine's name in the lab (default: its host name)");
  app.add_option("--label", options.labels, "A label for selectors; may be repeated")
      ->type_name("KEY[=VALUE]")
      ->delimiter(',');
  app.add_option("--cached-builds", options.cache.builds, "How many builds to keep between jobs")
      ->type_name("N")
      ->check(CLI::Range(0, 100'000).description(""))
      ->capture_default_str();
  app.add_option("--cache-size", flags.cache_gib, "How much space those builds may take")
      ->type_name("GIB")
      ->check(CLI::Range(0.0, 1e6).description(""))
      ->capture_default_str();
  app.add_option("--cpus", flags.cpus, "Run launches on these processors only: 2,4-7")
      ->type_name("LIST");
  app.add_option(
         "--max-load", options.max_load,
         "Repeat a round if other work keeps more cores busy (default: a quarter of them, or 0.5)")
      ->type_name("CORES")
      ->check(CLI::NonNegativeNumber.description(""))
      ->envname("PERFLAB_MAX_LOAD");
  app.add_option("--job-user", options.job_user, "Run jobs as this user; the agent must be root")
      ->type_name("USER");
  app.add_flag("--until-input-ends", flags.until_input_ends,
               "Stop when standard input closes, so as never to outlive a parent");
  app.add_option("--leave-when-idle", flags.longest_idle,
                 "Stop after this long without work, as on a cluster's node: 5m")
      ->type_name("TIME");
  app.add_flag("--service", flags.service, "Join, then run as a service, now and after each boot")
      ->excludes("--data", "--builds", "--cached-builds", "--cache-size", "--cpus", "--max-load",
                 "--until-input-ends", "--leave-when-idle");
}

int Main(int count, char** arguments) {
  Flags flags;
  CLI::App app("Builds and measures a perflab lab's jobs on this machine.", "perflab-agent");
  AddFlags(app, flags);
  const CLI::App* doctor =
      app.add_subcommand("doctor", "Measure this machine's noise, and say what to change")
          ->fallthrough()
          ->footer("Example:\n  perflab-agent doctor --cpus 3");
  app.footer("Example:\n  perflab-agent --join CODE --name ampere-1 --label ampere");
  try {
    app.parse(count, arguments);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? kExitDone : kExitBadInput;
  }
  return RunUnderServiceManager(flags.data, [&] { return Run(flags, doctor->parsed()); });
}

}  // namespace
}  // namespace perflab::agent

int main(int count, char** arguments) {
  perflab::system::PrepareStreams();
  return perflab::CatchAll("perflab-agent", [&] { return perflab::agent::Main(count, arguments); });
}
