#include "model/launch_encoding.h"

#include <algorithm>

namespace perflab::model {
namespace {

constexpr size_t kPartBytes = size_t{512} << 10U;
constexpr int kSamplesInPiece = kPartBytes / sizeof(double);

v1::Status StatusOf(formats::Outcome outcome) {
  if (outcome == formats::Outcome::kOk) return v1::STATUS_OK;
  return outcome == formats::Outcome::kFailed ? v1::STATUS_FAILED : v1::STATUS_SKIPPED;
}

v1::Summary ToSummary(const formats::Summary& stated) {
  v1::Summary summary;
  summary.set_centre(stated.centre);
  if (stated.mean) summary.set_mean(*stated.mean);
  if (stated.median) summary.set_median(*stated.median);
  if (stated.error) summary.set_error(*stated.error);
  if (stated.stddev) summary.set_stddev(*stated.stddev);
  if (stated.min) summary.set_min(*stated.min);
  if (stated.max) summary.set_max(*stated.max);
  return summary;
}

std::vector<v1::Measurement> SplitSamples(v1::Measurement whole) {
  std::vector<v1::Measurement> pieces(1);
  for (int from = kSamplesInPiece; from < whole.samples_size(); from += kSamplesInPiece) {
    v1::Measurement& piece = pieces.emplace_back();
    piece.set_subject(whole.subject());
    piece.set_continued(true);
    piece.mutable_samples()->Add(
        whole.samples().begin() + from,
        whole.samples().begin() + std::min(from + kSamplesInPiece, whole.samples_size()));
  }
  whole.mutable_samples()->Truncate(std::min(kSamplesInPiece, whole.samples_size()));
  pieces.front() = std::move(whole);
  return pieces;
}

}  // namespace

v1::Facts ToFacts(const formats::Facts& facts) {
  v1::Facts proto;
  proto.set_host(facts.host);
  proto.set_os(facts.os);
  proto.set_os_version(facts.os_version);
  proto.set_arch(facts.arch);
  proto.set_processor(facts.processor);
  proto.set_cores(facts.cores);
  return proto;
}

void SetOrigin(absl::string_view format, const formats::Facts& facts, v1::Launch& launch) {
  launch.set_format(std::string(format));
  launch.set_runtime(facts.runtime);
  launch.set_harness(facts.harness);
}

void AppendMeasurements(std::span<const formats::Measurement> measurements,
                        BenchmarkMetricTable& subjects, v1::Launch& launch) {
  for (const formats::Measurement& found : measurements) {
    v1::Measurement& packed = *launch.add_measurements();
    packed.set_subject(subjects.Intern(found));
    packed.set_status(StatusOf(found.outcome));
    packed.set_message(found.message);
    if (!found.definition.empty()) packed.set_definition(found.definition);
    for (const std::vector<double>& samples : found.launches) {
      packed.mutable_samples()->Add(samples.begin(), samples.end());
      if (found.launches.size() > 1)
        packed.add_process_sizes(static_cast<uint32_t>(samples.size()));
    }
    if (found.launches.empty() && found.summary)
      *packed.mutable_summary() = ToSummary(*found.summary);
  }
}

std::vector<v1::Launch> SplitIntoParts(v1::Launch launch) {
  google::protobuf::RepeatedPtrField<v1::Measurement> measurements;
  measurements.Swap(launch.mutable_measurements());
  std::vector<v1::Launch> parts = {launch};
  size_t bytes = 0;
  for (v1::Measurement& measurement : measurements) {
    for (v1::Measurement& piece : SplitSamples(std::move(measurement))) {
      if (bytes >= kPartBytes) {
        parts.push_back(launch);
        bytes = 0;
      }
      bytes += piece.ByteSizeLong();
      parts.back().mutable_measurements()->Add(std::move(piece));
    }
  }
  return parts;
}

void AppendPart(v1::Launch part, std::vector<v1::Launch>& launches) {
  google::protobuf::RepeatedPtrField<v1::Measurement> pieces;
  pieces.Swap(part.mutable_measurements());
  if (launches.empty() || launches.back().id() != part.id()) launches.push_back(std::move(part));
  auto& whole = *launches.back().mutable_measurements();
  for (v1::Measurement& piece : pieces) {
    if (piece.continued() && !whole.empty()) {
      whole.rbegin()->mutable_samples()->MergeFrom(piece.samples());
    } else {
      whole.Add(std::move(piece));
    }
  }
}

std::vector<std::span<const double>> SamplesByProcess(const v1::Measurement& measurement) {
  std::span<const double> rest(measurement.samples().data(), measurement.samples().size());
  std::vector<std::span<const double>> processes;
  for (const uint32_t size : measurement.process_sizes()) {
    if (size == 0 || size > rest.size()) break;
    processes.push_back(rest.first(size));
    rest = rest.subspan(size);
  }
  if (!rest.empty()) processes.push_back(rest);
  return processes;
}

}  // namespace perflab::model
