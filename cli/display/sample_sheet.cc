#include "cli/display/sample_sheet.h"

#include "cli/command_line/console.h"
#include "model/display_text.h"
#include "model/launch_encoding.h"
#include "model/measuring_method.h"

namespace perflab::cli {
namespace {

// The columns that change within a launch come first.
enum SampleColumn : uint8_t {
  kBenchmark,
  kMetric,
  kUnit,
  kValue,
  kLaunch,
  kKind,
  kStatus,
  kMessage,
  kDirection
};

std::vector<output::Column> SampleColumns() {
  return {{"benchmark", "Benchmark"},
          {"metric", "Metric"},
          {"unit", "Unit"},
          {"value", "Value", output::Align::kRight},
          {"launch", "Launch", output::Align::kRight},
          {"kind"},
          {"status", "Status"},
          {"message"},
          {"direction"},
          {"revision", "Revision"},
          {"date"},
          {"machine", "Machine"},
          {"configuration", "Configuration"},
          {"os"},
          {"os_version"},
          {"arch"},
          {"processor"},
          {"purpose"},
          {"run"},
          {"suite"},
          {"arm"},
          {"round"},
          {"attempt"},
          {"repeat"},
          {"load"},
          {"governor"},
          {"turbo"},
          {"throttled"},
          {"on_battery"},
          {"disturbance"},
          {"method"},
          {"check"}};
}

std::vector<output::Field> LaunchFields(const v1::Launch& launch, const v1::Revision& revision) {
  const auto of_run = [&](uint64_t number) {
    return output::Field{output::ValueIf(launch.run_id() != 0, number)};
  };
  const bool recorded = launch.has_conditions();
  const v1::Conditions& conditions = launch.conditions();
  std::vector<output::Field> fields(kDirection + 1);
  fields.insert(fields.end(), {{launch.revision()},
                               TimeFieldIf(revision.has_date() &&
                                               revision.kind() != v1::Revision::KIND_WORKING_TREE,
                                           revision.date()),
                               {launch.machine()},
                               {launch.configuration()},
                               {launch.facts().os()},
                               {launch.facts().os_version()},
                               {launch.facts().arch()},
                               {launch.facts().processor()},
                               {model::EnumText(launch.purpose())},
                               of_run(launch.run_id()),
                               {launch.suite()},
                               of_run(launch.arm()),
                               of_run(launch.round()),
                               of_run(launch.attempt()),
                               of_run(launch.repeat()),
                               {output::ValueIf(recorded, conditions.load())},
                               {conditions.governor()},
                               {output::ValueIf(conditions.has_turbo(), conditions.turbo())},
                               {output::ValueIf(recorded, conditions.throttled())},
                               {output::ValueIf(recorded, conditions.on_battery())},
                               {conditions.disturbance()},
                               {model::MethodText(launch.method())},
                               {launch.method().check()}});
  return fields;
}

}  // namespace

SampleSheet::SampleSheet(output::Destination destination) : sheet_(destination, SampleColumns()) {}

void SampleSheet::Add(const v1::ReadLaunchesResponse& response) {
  for (const v1::Subject& subject : response.subjects()) subjects_[subject.id()] = subject;
  for (const v1::Revision& revision : response.revisions()) revisions_[revision.id()] = revision;
  for (const v1::Launch& part : response.launches()) {
    model::AppendPart(part, unwritten_);
    if (unwritten_.size() == 1) continue;
    Write(unwritten_.front());
    unwritten_.erase(unwritten_.begin());
  }
}

size_t SampleSheet::Finish() {
  for (const v1::Launch& launch : unwritten_) Write(launch);
  sheet_.Finish();
  return sheet_.size();
}

void SampleSheet::Write(const v1::Launch& launch) {
  std::vector<output::Field> row = LaunchFields(launch, revisions_[launch.revision()]);
  const uint64_t first_process = ++processes_;
  row[kLaunch] = {first_process};
  if (!launch.failure().empty()) {
    row[kStatus] = {model::EnumText(v1::STATUS_FAILED)};
    row[kMessage] = {launch.failure()};
    std::vector<std::string> missed(launch.listed().begin(), launch.listed().end());
    if (missed.empty()) missed.push_back(launch.suite());
    for (const std::string& benchmark : missed) {
      row[kBenchmark] = {benchmark};
      sheet_.Add(row);
    }
  }
  for (const v1::Measurement& measurement : launch.measurements()) {
    const v1::Subject& subject = subjects_[measurement.subject()];
    row[kBenchmark] = {subject.benchmark()};
    row[kMetric] = {subject.metric()};
    row[kUnit] = {subject.unit()};
    row[kDirection] = {model::EnumText(subject.direction())};
    row[kStatus] = {model::EnumText(measurement.status())};
    row[kMessage] = {measurement.message()};
    row[kKind] = {std::string(measurement.has_summary() ? "summary" : "sample")};
    uint64_t process = first_process;
    if (measurement.samples().empty()) {
      row[kLaunch] = {process};
      row[kValue] = {output::ValueIf(measurement.has_summary(), measurement.summary().centre())};
      sheet_.Add(row);
      continue;
    }
    for (const std::span<const double> samples : model::SamplesByProcess(measurement)) {
      processes_ = std::max(processes_, process);
      row[kLaunch] = {process++};
      for (const double sample : samples) {
        row[kValue] = {sample};
        sheet_.Add(row);
      }
    }
  }
}

}  // namespace perflab::cli
