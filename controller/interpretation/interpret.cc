#include "controller/interpretation/interpret.h"

#include <algorithm>
#include <set>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_split.h"
#include "common/status/status.h"
#include "common/text/escape.h"
#include "controller/interpretation/counted_launch.h"
#include "controller/interpretation/launch_output.h"
#include "controller/interpretation/service_launch.h"
#include "controller/planning/paced_steps.h"
#include "model/inspection_files.h"
#include "model/run_queries.h"

namespace perflab::controller {
namespace {

constexpr size_t kMostListed = 200'000;
constexpr size_t kLongestListedName = 4096;
constexpr uint64_t kMostInspectedBytes = uint64_t{256} << 20U;

std::vector<std::string> DistinctLines(absl::string_view output) {
  std::vector<std::string> names;
  std::set<absl::string_view> seen;
  for (absl::string_view line : absl::StrSplit(output, '\n', absl::SkipWhitespace())) {
    line = absl::StripAsciiWhitespace(line);
    if (seen.insert(line).second) names.emplace_back(line);
  }
  return names;
}

// Some programs exit with an error because nothing ran. One that crashed, which a shell tells with
// the signal's name in brackets, may have listed only a part.
bool ListedToTheEnd(const v1::StepResult& result) {
  const std::string& exit = result.exit_failure();
  return result.failure().empty() && !absl::StrContains(exit, "crashed") && !exit.ends_with(')');
}

Interpretation InterpretListing(const SuitePlan& plan, const v1::StepResult& result,
                                const std::string& collected) {
  const std::string output = text::ValidUtf8(collected);
  std::vector<std::string> names;
  if (plan.harness() == nullptr) {
    if (!result.failure().empty()) return {.failure = result.failure()};
    names = DistinctLines(output);
    if (names.empty()) return {.failure = "list printed no name; it must print one a line"};
  } else {
    // A script in front of the harness may ignore the request, and measure instead.
    const bool measured = (result.wrote_output() && !plan.harness()->lists_to_output) ||
                          ReadOutput(output, std::string(plan.harness()->format)).ok();
    if (!measured && ListedToTheEnd(result)) names = plan.harness()->parse_list(output);
    if (names.empty()) {
      const std::string& failure =
          result.failure().empty() ? result.exit_failure() : result.failure();
      const std::string why = failure.empty() || measured
                                  ? std::string(plan.harness()->listing_advice)
                                  : failure + ", and the job's log says why";
      return {
          .notes = {"no benchmark was listed, so the suite is launched whole"},
          .hints = {absl::StrCat("suite ", text::Quoted(plan.suite().name()),
                                 " listed no benchmark, so every launch runs it whole; ", why)}};
    }
  }
  const auto too_long = [](const std::string& name) { return name.size() > kLongestListedName; };
  if (names.size() > kMostListed || std::ranges::any_of(names, too_long)) {
    return {.failure = absl::StrCat("list printed more than ", kMostListed, " names, or one over ",
                                    kLongestListedName, " bytes")};
  }
  Interpretation found{.listing = std::move(names)};
  if (!result.exit_failure().empty())
    found.notes = {result.exit_failure() + ", but what it listed is used"};
  return found;
}

Interpretation InterpretTrial(const SuitePlan& plan, const v1::StepResult& result) {
  if (result.failure().empty() && result.exit_failure().empty()) return {};
  return {.notes = {"it does not, so each launch measures for a whole second"},
          .hints = {absl::StrCat("the harness of suite ", text::Quoted(plan.suite().name()),
                                 " takes whole seconds only, so a launch spends two on each "
                                 "benchmark; from Criterion 0.4 on, a few milliseconds do")},
          .whole_seconds = true};
}

// Wall time means nothing on a shared core. A failure may be of the sharing, as when both arms use
// one file, so it is left for a launch on its own to show.
Interpretation AdjustForSharedCore(Interpretation found) {
  if (!found.failure.empty() || !found.partial_failure.empty() || !found.launch_alone.empty() ||
      std::ranges::count(found.measurements, formats::Outcome::kFailed,
                         &formats::Measurement::outcome) > 0)
    return {.notes = {"it failed beside the other arms, so they go back to taking turns"}};
  for (const formats::Measurement& cpu : found.measurements) {
    if (cpu.metric != formats::kCpuTime) continue;
    for (formats::Measurement& time : found.measurements) {
      if (time.metric != formats::kTime || time.benchmark != cpu.benchmark) continue;
      time.launches = cpu.launches;
      time.summary = cpu.summary;
    }
  }
  return found;
}

Interpretation InterpretTimedCommand(const SuitePlan& plan, const v1::StepResult& result) {
  std::string benchmark = plan.suite().name();
  if (!result.tag().listed().empty()) benchmark = result.tag().listed(0);
  const auto measured = [&](absl::string_view metric, absl::string_view unit, int64_t value) {
    return formats::SingleValueMeasurement(benchmark, metric, unit, static_cast<double>(value));
  };
  const v1::Usage& usage = result.usage();
  Interpretation found{
      .format = plan.suite().format(),
      .measurements = {measured(formats::kTime, formats::kNanoseconds, usage.wall_ns()),
                       measured(formats::kCpuTime, formats::kNanoseconds, usage.cpu_ns())}};
  // No process runs in no memory: its system did not tell.
  if (usage.peak_memory_bytes() > 0) {
    found.measurements.push_back(
        measured(formats::kPeakMemory, formats::kBytes, usage.peak_memory_bytes()));
  }
  return found;
}

Interpretation InterpretMeasuredBuild(const SuitePlan& plan, const v1::StepResult& result) {
  if (!result.failure().empty()) return {.failure = result.failure()};
  const std::vector<std::string> names = plan.WantedBuildBenchmarks();
  Interpretation found{.format = "build"};
  for (int at = 0; at < std::ssize(names); ++at) {
    if (plan.suite().build_time()) {
      found.measurements.push_back(
          formats::SingleValueMeasurement(names[at], formats::kBuildTime, formats::kNanoseconds,
                                          static_cast<double>(result.usage().wall_ns())));
      continue;
    }
    if (at >= result.sizes_size()) return {.failure = "the agent left out some sizes"};
    const v1::Size& size = result.sizes(at);
    formats::Measurement& one = found.measurements.emplace_back(formats::SingleValueMeasurement(
        names[at], formats::kSize, formats::kBytes, static_cast<double>(size.bytes())));
    if (size.failure().empty()) continue;
    one.outcome = formats::Outcome::kFailed;
    one.message = size.failure();
    one.launches.clear();
    if (found.partial_failure.empty())
      found.partial_failure = absl::StrCat(text::Quoted(names[at]), " has no size: ", one.message);
  }
  return found;
}

Interpretation InterpretHarnessLaunch(const SuitePlan& plan, const v1::StepResult& result,
                                      const std::string& collected) {
  const v1::StepTag& tag = result.tag();
  Interpretation found = InterpretLaunch(plan.run(), plan, result, collected);
  if (plan.harness() != nullptr && plan.harness()->timing->waits_in_log != nullptr)
    found.waits = plan.harness()->timing->waits_in_log(result.log_tail());
  if (tag.method().at_once()) found = AdjustForSharedCore(std::move(found));
  const bool is_first =
      tag.batch() == 1 && tag.round() == 0 && tag.arm() == 0 && result.repeat() == 0;
  if (is_first) {
    if (std::string hint = CostHint(plan, result); !hint.empty()) found.hints.push_back(hint);
  }
  return found;
}

Interpretation InterpretAnyLaunch(const SuitePlan& plan, const v1::StepResult& result,
                                  const std::string& collected) {
  if (plan.MeasuresBuild()) return InterpretMeasuredBuild(plan, result);
  if (plan.IsService()) return InterpretServiceLaunch(plan, result, collected);
  if (plan.CountsInstructions()) return InterpretCountedLaunch(plan, result, collected);
  if (!plan.IsTimedCommand()) return InterpretHarnessLaunch(plan, result, collected);
  if (!result.failure().empty()) return {.failure = result.failure()};
  return InterpretTimedCommand(plan, result);
}

// A tool that fails takes nothing from the others, so its failure is only one more file.
Interpretation InterpretInspection(const v1::StepResult& result, const std::string& collected) {
  const std::string& folder = result.tag().folder();
  const auto failed = [&](absl::string_view why) {
    return Interpretation{.files = {{absl::StrCat(folder, "/", model::kErrorFile),
                                     absl::StrCat(why, "\n", result.log_tail())}}};
  };
  if (!result.failure().empty()) return failed(result.failure());
  if (collected.empty()) return failed("it wrote nothing");
  if (!archive::IsArchive(collected)) return {.files = {{folder + "/output", collected}}};
  auto members = archive::Unpack({folder, collected}, kMostInspectedBytes);
  return members.ok() ? Interpretation{.files = *std::move(members)}
                      : failed(members.status().message());
}

}  // namespace

absl::StatusOr<Interpretation> Interpret(const v1::Run& run, const v1::Job& job,
                                         const v1::StepResult& result,
                                         const std::string& collected) {
  const v1::StepTag& tag = result.tag();
  const std::vector<SuitePlan> plans = SuitePlans(run, job);
  const auto plan = std::ranges::find(plans, tag.suite(), &SuitePlan::index);
  if (plan == plans.end() || tag.arm() >= static_cast<uint32_t>(run.request().arms_size())) {
    return BadInput("the report is of a step that job ", job.id(), " does not have");
  }
  if (tag.kind() == v1::StepTag::KIND_INSPECT) return InterpretInspection(result, collected);
  Interpretation found{.failure = result.failure()};
  if (tag.kind() == v1::StepTag::KIND_LIST) {
    found = tag.has_method() ? InterpretTrial(*plan, result)
                             : InterpretListing(*plan, result, collected);
  } else if (tag.kind() == v1::StepTag::KIND_LAUNCH) {
    found = InterpretAnyLaunch(*plan, result, collected);
  }
  for (std::string* failure : {&found.failure, &found.partial_failure}) {
    if (failure->empty()) continue;
    *failure = absl::StrCat(
        tag.listed_size() == 1 ? text::Printable(tag.listed(0)) : plan->suite().name(), " at ",
        model::ShortName(run.request().arms(static_cast<int>(tag.arm()))), ": ", *failure);
  }
  if (!found.partial_failure.empty()) found.notes.push_back(found.partial_failure);
  return found;
}

}  // namespace perflab::controller
