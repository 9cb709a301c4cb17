#include "controller/interpretation/counted_launch.h"

#include <set>
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/strip.h"
#include "common/protocol/capabilities.h"
#include "common/text/escape.h"
#include "controller/interpretation/launch_output.h"
#include "formats/profiles/instruction_counts.h"
#include "model/inspection_files.h"
#include "model/instruction_counts.h"

namespace perflab::controller {
namespace {

formats::Measurement CountOf(const std::string& benchmark,
                             const profiles::InstructionCount& counted) {
  constexpr std::array kUnits = {model::kCallgrindUnit, model::kCountersUnit,
                                 model::kEstimatedCountersUnit};
  return formats::SingleValueMeasurement(benchmark, formats::kInstructions,
                                         kUnits.at(static_cast<size_t>(counted.counter)),
                                         counted.profile.Total()[profiles::kInstructions]);
}

bool CountsSetUp(const profiles::Profile& profile) {
  return std::ranges::any_of(profile.stacks, [](const auto& entry) {
    return absl::StrContains(entry.first.front(), "::iter_batched");
  });
}

Interpretation InterpretCountedCommand(const SuitePlan& plan, const v1::StepResult& result,
                                       const profiles::ToolFiles& files) {
  if (!result.exit_failure().empty()) return {.failure = result.exit_failure()};
  const absl::StatusOr<profiles::InstructionCount> counted = profiles::CountLaunch(files);
  if (!counted.ok()) return {.failure = std::string(counted.status().message())};
  const auto& listed = result.tag().listed();
  return {.format = plan.suite().format(),
          .measurements = {CountOf(listed.empty() ? plan.suite().name() : listed[0], *counted)}};
}

Interpretation InterpretCountedHarness(const SuitePlan& plan, const v1::StepResult& result,
                                       profiles::ToolFiles files) {
  const std::string output(files[result.wrote_output() ? "output" : "stdout"]);
  Interpretation found = InterpretLaunch(plan.run(), plan, result, output);
  const auto reading = ReadOutput(output, plan.suite().format(), plan.suite().pattern());
  if (!found.failure.empty() || !reading.ok()) return found;
  // Also those that the run does not want, as they were counted too.
  const formats::Results all = formats::MergedResults(*reading);
  std::set<std::string> seen;
  for (formats::Measurement& one : std::exchange(found.measurements, {})) {
    if (!seen.insert(one.benchmark).second) continue;
    if (one.outcome != formats::Outcome::kOk) {
      found.measurements.push_back(std::move(one));
      continue;
    }
    const auto counted = profiles::CountOperation(files, plan.format(), all, one.benchmark);
    if (!counted.ok()) {
      return {.failure = absl::StrCat("the instructions of ", text::Quoted(one.benchmark),
                                      " cannot be counted: ", counted.status().message())};
    }
    found.measurements.push_back(CountOf(one.benchmark, *counted));
    if (CountsSetUp(counted->profile)) {
      found.hints.push_back(absl::StrCat("the count of ", text::Quoted(one.benchmark),
                                         " includes what iter_batched sets up"));
    }
  }
  return found;
}

}  // namespace

Interpretation InterpretCountedLaunch(const SuitePlan& plan, const v1::StepResult& result,
                                      const std::string& collected) {
  if (!result.failure().empty()) return {.failure = result.failure()};
  const auto members = archive::Unpack({"launch", collected}, protocol::kMostCollectedBytes);
  if (!members.ok()) return {.failure = std::string(members.status().message())};
  profiles::ToolFiles files;
  for (const archive::File& file : *members)
    files[std::string(absl::StripPrefix(file.path, "launch/"))] = file.bytes;
  if (const auto problem = files.find(std::string(model::kProblemFile)); problem != files.end())
    return {.failure = text::Printable(absl::StripAsciiWhitespace(problem->second))};
  return plan.IsTimedCommand() ? InterpretCountedCommand(plan, result, files)
                               : InterpretCountedHarness(plan, result, std::move(files));
}

}  // namespace perflab::controller
