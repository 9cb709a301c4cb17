#include "controller/planning/machine_requirements.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "common/protocol/capabilities.h"
#include "common/text/escape.h"
#include "controller/planning/dotnet_driver.h"
#include "controller/planning/suite_plan.h"

namespace perflab::controller {
namespace {

std::string NeedsUpgrade(const v1::Machine& machine, const protocol::Capability& capability) {
  return absl::StrCat("the agent of ", machine.name(), " cannot ", capability.action,
                      "; upgrade perflab-agent there");
}

}  // namespace

std::string WhyUnableToRun(const v1::Run& run, const v1::Job& job, const v1::Machine& machine) {
  const bool secrets = std::ranges::any_of(run.request().config().suites(), [&](const auto& suite) {
    return !suite.secrets().empty() && CommandForOs(suite.fetch(), job.facts().os()) != nullptr;
  });
  const std::vector<SuitePlan> plans = SuitePlans(run, job);
  const bool counts = std::ranges::any_of(plans, &SuitePlan::CountsInstructions);
  if (counts && job.facts().os() != "linux")
    return absl::StrCat("instructions are counted on Linux, and not on ", machine.name());
  for (const auto& [needed, capability] :
       {std::pair(true, protocol::kStepsCapability),
        {secrets, protocol::kSecretsCapability},
        {counts || run.request().has_inspection(), protocol::kWrappersCapability},
        {std::ranges::any_of(plans, &SuitePlan::IsService), protocol::kServicesCapability},
        {std::ranges::any_of(plans, &SuitePlan::MeasuresBuild), protocol::kBuildsCapability}}) {
    if (needed && protocol::Lacks(machine, capability)) return NeedsUpgrade(machine, capability);
  }
  if (dotnet::HasDriverFor(job.facts().os())) return "";
  for (const SuitePlan& plan : plans) {
    for (int arm = 0; arm < run.request().arms_size(); ++arm) {
      if (plan.RuntimeOf(arm).empty()) continue;
      return absl::StrCat("\"runtime\" works on Linux and macOS, and not on ", machine.name());
    }
  }
  return "";
}

std::string WhyUnableToMakeLoad(const v1::Run& run, const v1::Machine& machine) {
  if (protocol::Lacks(machine, protocol::kServicesCapability))
    return NeedsUpgrade(machine, protocol::kServicesCapability);
  for (const v1::Suite& suite : run.request().config().suites()) {
    if (suite.load_on().empty() || CommandForOs(suite.run(), machine.facts().os()) != nullptr)
      continue;
    return absl::StrCat("suite ", text::Quoted(suite.name()), " has no \"run\" command for ",
                        machine.name());
  }
  return "";
}

}  // namespace perflab::controller
