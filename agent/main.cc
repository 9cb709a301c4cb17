#include <CLI/CLI.hpp>

#include "agent/agent.h"
#include "common/status/exit_code.h"
#include "common/system/home.h"
#include "common/system/stop.h"

namespace {

int Main(int count, char** arguments) {
  perflab::agent::AgentOptions options;
  std::string data = (perflab::system::UserFolder() / "agent").string();
  std::string join_file;
  bool until_input_ends = false;

  CLI::App app("Builds and measures a perflab lab's jobs on this machine.", "perflab-agent");
  app.set_version_flag("--version", "perflab-agent " PERFLAB_VERSION);
  app.add_option("--connection", join_file, "The lab's join.json; needed only the first time")
      ->type_name("FILE");
  app.add_option("--data", data, "Where to keep this machine's identity and builds")
      ->type_name("DIR")
      ->capture_default_str();
  app.add_option("--name", options.name, "The machine's name in the lab (default: its host name)");
  app.add_option("--label", options.labels, "A label for selectors; may be repeated")
      ->type_name("KEY[=VALUE]")
      ->delimiter(',');
  app.add_option("--cached-builds", options.cached_builds, "How many builds to keep between jobs")
      ->type_name("N")
      ->check(CLI::Range(0, 100'000).description(""))
      ->capture_default_str();
  app.add_flag("--until-input-ends", until_input_ends,
               "Stop when standard input closes, so as never to outlive a parent");
  app.footer("Example:\n  perflab-agent --connection join.json --name ampere-1 --label ampere");
  try {
    app.parse(count, arguments);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? perflab::kExitDone : perflab::kExitBadInput;
  }
  options.data = data;
  options.join_file = join_file;

  perflab::system::CatchStopSignals();
  if (until_input_ends) perflab::system::StopWhenInputEnds();
  return perflab::ReportExit("perflab-agent", perflab::agent::RunAgent(options));
}

}  // namespace

int main(int count, char** arguments) {
  return perflab::CatchAll("perflab-agent", [&] { return Main(count, arguments); });
}
