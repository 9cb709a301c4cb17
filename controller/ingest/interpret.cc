#include "controller/ingest/interpret.h"

#include <algorithm>
#include <set>

#include "absl/strings/ascii.h"
#include "absl/strings/str_split.h"
#include "common/formats/read.h"
#include "common/results/inspection.h"
#include "common/results/runs.h"
#include "common/status/status.h"
#include "common/text/escape.h"
#include "common/text/glob.h"
#include "controller/scheduler/suite_plan.h"

namespace perflab::controller {
namespace {

constexpr size_t kMostListed = 200'000;
constexpr size_t kLongestListedName = 4096;
constexpr size_t kMostWarningsLogged = 20;
constexpr uint64_t kMostInspectedBytes = uint64_t{256} << 20U;

absl::StatusOr<formats::Reading> ReadOutput(const std::string& bytes, const std::string& format) {
  return formats::Read({{.file = {.path = "{output}", .bytes = bytes}}}, format);
}

std::vector<std::string> DistinctLines(absl::string_view output) {
  std::vector<std::string> names;
  std::set<absl::string_view> seen;
  for (absl::string_view line : absl::StrSplit(output, '\n', absl::SkipWhitespace())) {
    line = absl::StripAsciiWhitespace(line);
    if (seen.insert(line).second) names.emplace_back(line);
  }
  return names;
}

Interpretation OfListing(const SuitePlan& plan, const v1::StepResult& result,
                         const std::string& collected) {
  const std::string output = text::ValidUtf8(collected);
  std::vector<std::string> names;
  if (plan.harness() == nullptr) {
    if (!result.failure().empty()) return {.failure = result.failure()};
    names = DistinctLines(output);
    if (names.empty()) return {.failure = "list printed no name; it must print one a line"};
  } else {
    // A script in front of the harness may ignore the request, and measure instead.
    const bool listed = result.failure().empty() && !result.wrote_output() &&
                        !ReadOutput(output, std::string(plan.harness()->format)).ok();
    if (listed) names = plan.harness()->parse_list(output);
    if (names.empty()) {
      return {.notes = {"no benchmark was listed, so the suite is launched whole"},
              .hints = {absl::StrCat("suite ", text::Quoted(plan.suite().name()),
                                     " listed no benchmark, so every launch runs it whole; ",
                                     plan.harness()->listing_advice)}};
    }
  }
  const auto too_long = [](const std::string& name) { return name.size() > kLongestListedName; };
  if (names.size() > kMostListed || std::ranges::any_of(names, too_long)) {
    return {.failure = absl::StrCat("list printed more than ", kMostListed, " names, or one over ",
                                    kLongestListedName, " bytes")};
  }
  return {.listing = std::move(names)};
}

Interpretation OfTimedCommand(const SuitePlan& plan, const v1::StepResult& result) {
  std::string benchmark = plan.suite().name();
  if (!result.tag().listed().empty()) benchmark = result.tag().listed(0);
  const auto measured = [&](absl::string_view metric, absl::string_view unit, int64_t value) {
    return formats::Measurement{.benchmark = benchmark,
                                .metric = std::string(metric),
                                .unit = std::string(unit),
                                .launches = {{static_cast<double>(value)}}};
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

// Drops what another batch measures, and what the run's filters leave out.
void KeepAskedFor(const v1::Run& run, const SuitePlan& plan, const v1::StepTag& tag,
                  Interpretation& found) {
  const std::vector<std::string> filters(run.request().filters().begin(),
                                         run.request().filters().end());
  const auto listed_as = [&](const formats::Measurement& measurement) {
    return std::ranges::find_if(tag.listed(), [&](const std::string& listed) {
      return listed == measurement.benchmark ||
             (plan.harness() != nullptr && plan.harness()->produces(listed, measurement.benchmark));
    });
  };
  const bool any_listed = std::ranges::any_of(
      found.measurements, [&](const auto& one) { return listed_as(one) != tag.listed().end(); });
  if (!any_listed && plan.harness() != nullptr && !tag.listed().empty()) {
    found.failure =
        "run reported other benchmarks than the one selected; if its command does not "
        "pass arguments on to the harness, mark their place with {args}, or set "
        "batch = \"all\"";
    found.measurements.clear();
  }
  const auto asked_for = [&](absl::string_view name) {
    return text::PassesFilter(filters, name) ||
           (plan.harness() != nullptr &&
            text::PassesFilter(filters, plan.harness()->short_name(name)));
  };
  std::erase_if(found.measurements, [&](const formats::Measurement& measurement) {
    // With a `list` command, results need not bear the listed names.
    if (!any_listed) return tag.listed().empty() && !asked_for(measurement.benchmark);
    const auto listed = listed_as(measurement);
    return listed == tag.listed().end() ||
           !(asked_for(measurement.benchmark) || asked_for(*listed));
  });
}

Interpretation OfLaunch(const v1::Run& run, const SuitePlan& plan, const v1::StepResult& result,
                        const std::string& collected) {
  if (plan.IsTimedCommand()) return OfTimedCommand(plan, result);
  if (collected.empty()) {
    return {.failure =
                "run wrote no result; it must write a file or folder at {output} (or print "
                "its results, if it has no {output}), or the suite needs format = \"command\""};
  }
  absl::StatusOr<formats::Reading> reading = ReadOutput(collected, plan.suite().format());
  if (!reading.ok()) {
    return {.failure = absl::StrCat(
                "run wrote a result that cannot be read: ", reading.status().message(),
                result.wrote_output()
                    ? ""
                    : " (its standard output was read, since the command has no {output})")};
  }
  Interpretation found{.notes = std::move(reading->warnings),
                       .format = reading->files.front().results.format};
  found.notes.resize(std::min(found.notes.size(), kMostWarningsLogged));
  for (formats::ResultFile& file : reading->files) {
    std::ranges::move(file.results.measurements, std::back_inserter(found.measurements));
  }
  KeepAskedFor(run, plan, result.tag(), found);
  return found;
}

// A tool that fails takes nothing from the others, so its failure is only one more file.
Interpretation OfInspection(const v1::StepResult& result, const std::string& collected) {
  const std::string& folder = result.tag().folder();
  const auto failed = [&](absl::string_view why) {
    return Interpretation{.files = {{absl::StrCat(folder, "/", results::kErrorFile),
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
  if (tag.kind() == v1::StepTag::KIND_INSPECT) return OfInspection(result, collected);
  Interpretation found{.failure = result.failure()};
  if (tag.kind() == v1::StepTag::KIND_LIST) {
    found = OfListing(*plan, result, collected);
  } else if (tag.kind() == v1::StepTag::KIND_LAUNCH && result.failure().empty()) {
    found = OfLaunch(run, *plan, result, collected);
  }
  if (!found.failure.empty()) {
    found.failure = absl::StrCat(
        tag.listed_size() == 1 ? text::Printable(tag.listed(0)) : plan->suite().name(), " at ",
        results::ShortName(run.request().arms(static_cast<int>(tag.arm()))), ": ", found.failure);
  }
  return found;
}

}  // namespace perflab::controller
