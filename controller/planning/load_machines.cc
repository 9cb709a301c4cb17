#include "controller/planning/load_machines.h"

#include <algorithm>
#include <set>

#include "absl/strings/str_join.h"
#include "common/status/status.h"
#include "common/text/escape.h"
#include "config/machine_selector.h"
#include "controller/planning/machine_requirements.h"
#include "controller/scheduler/scheduler.h"
#include "model/display_text.h"

namespace perflab::controller {

absl::StatusOr<std::vector<uint64_t>> LoadMachinesOf(const v1::Run& run,
                                                     std::span<const v1::Machine> machines) {
  std::set<std::string> conditions;
  for (const v1::Suite& suite : run.request().config().suites()) {
    if (!suite.load_on().empty()) conditions.insert(suite.load_on());
  }
  std::vector<uint64_t> able;
  if (conditions.empty()) return able;
  const std::string all = absl::StrJoin(conditions, ",");
  ASSIGN_OR_RETURN(const config::MachineSelector selector, config::MachineSelector::Parse(all));
  std::string why_not = "`perflab machines` lists the lab's";
  for (const v1::Machine& machine : machines) {
    if (!machine.enrolled() || !selector.Matches(machine)) continue;
    if (!AcceptsJobsFrom(machine.standing(), run.submitter())) {
      why_not = absl::StrCat(machine.name(), " is ", model::StandingText(machine.standing()));
    } else if (std::string why_unable = WhyUnableToMakeLoad(run, machine); !why_unable.empty()) {
      why_not = std::move(why_unable);
    } else {
      able.push_back(machine.id());
    }
  }
  if (!able.empty()) return able;
  return NotFound("no machine can make the load of load_on = ", text::Quoted(all), "; ", why_not);
}

absl::Status RequireServerMachine(std::span<const v1::Machine* const> selected,
                                  std::span<const uint64_t> load_machines) {
  if (selected.size() != 1 || load_machines.size() != 1 || selected[0]->id() != load_machines[0])
    return absl::OkStatus();
  return NotFound(selected[0]->name(), " is the only machine that matches load_on, so the server ",
                  "needs another; widen --on, or choose other suites with --suite");
}

bool GoesWithLoadMachine(const v1::ProjectConfig& project, const v1::Suite& suite) {
  if (suite.part_of().empty()) return !suite.load_on().empty();
  const auto whole = std::ranges::find(project.suites(), suite.part_of(), &v1::Suite::name);
  return whole != project.suites().end() && !whole->load_on().empty();
}

std::vector<uint64_t> LoadPoolOf(const v1::Machine& server,
                                 std::span<const v1::Machine* const> selected,
                                 std::vector<uint64_t> load_machines) {
  const auto makes_load = [&](const v1::Machine* one) {
    return std::ranges::count(load_machines, one->id()) > 0;
  };
  if (makes_load(&server) && !std::ranges::all_of(selected, makes_load)) return {};
  std::erase(load_machines, server.id());
  return load_machines;
}

}  // namespace perflab::controller
