#include "formats/core/collector.h"

#include <algorithm>
#include <cmath>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "common/text/escape.h"
#include "formats/core/text_limits.h"
#include "formats/syntax/numbers.h"

namespace perflab::formats {
namespace {

constexpr absl::string_view kClashMark = " #";

std::string DescribeMeasurement(const Measurement& measurement) {
  return absl::StrCat(text::Quoted(measurement.metric), " of ",
                      text::Quoted(measurement.benchmark));
}

}  // namespace

size_t Collector::NewBenchmark(Location location, absl::string_view name,
                               absl::string_view variant) {
  const std::string suffix = variant.empty() ? "" : absl::StrCat(": ", variant);
  std::string full = absl::StrCat(name, suffix);
  const auto is_taken = [&] {
    const auto found = benchmark_by_name_.find(full);
    return found != benchmark_by_name_.end() && benchmarks_[found->second].run == run_;
  };
  if (is_taken()) {
    Benchmark& first = benchmarks_[benchmark_by_name_.at(full)];
    do {
      ++first.name_clashes;
      full = absl::StrCat(name, kClashMark, first.name_clashes + 1, suffix);
    } while (is_taken());
    source_.Warn(location, "another benchmark is called ", text::Quoted(first.name),
                 ", so this one is read as ", text::Quoted(full), "; give each its own name");
  }
  const size_t benchmark = FindOrAddBenchmark(location, full);
  benchmarks_[benchmark].variant = std::string(variant);
  return benchmark;
}

size_t Collector::FindOrAddBenchmark(Location location, absl::string_view name) {
  const auto [found, added] = benchmark_by_name_.try_emplace(name, benchmarks_.size());
  if (added) {
    if (TrimSpaces(name).empty()) source_.Fail(location, "a benchmark has no name");
    CheckNameLength(source_, location, "benchmark", name);
    CountCopiedBytes(location, name.size());
    benchmarks_.push_back({std::string(name)});
  }
  Benchmark& benchmark = benchmarks_[found->second];
  if (benchmark.run != run_) benchmark.name_clashes = 0;
  benchmark.run = run_;
  return found->second;
}

void Collector::NoteCutOff(absl::string_view ending) {
  cut_off_ = true;
  source_.Warn(absl::StripTrailingAsciiWhitespace(source_.text()).size(),
               "the output ends without ", ending, ", so it may be cut off");
}

size_t Collector::AddBenchmarkOrStartRun(Location location, absl::string_view name) {
  const auto found = benchmark_by_name_.find(name);
  if (found != benchmark_by_name_.end() && benchmarks_[found->second].run == run_) StartRun();
  return FindOrAddBenchmark(location, name);
}

Collector::Slot Collector::Measure(Location location, size_t benchmark, absl::string_view metric,
                                   const Unit& unit) {
  Benchmark& owner = benchmarks_[benchmark];
  for (const size_t index : owner.entries) {
    const Measurement& known = entries_[index].measurement;
    if (known.metric != metric) continue;
    if (known.unit != unit.name) {
      source_.Fail(location, DescribeMeasurement(known), " is in ", text::Quoted(unit.name),
                   " here but in ", text::Quoted(known.unit),
                   " above; give each unit its own metric");
    } else if (known.direction != unit.direction) {
      source_.Fail(location, DescribeMeasurement(known), " has another direction here than above");
    }
    return {index, unit.scale};
  }
  if (owner.entries.size() == kMaxMetricsPerBenchmark) {
    source_.Fail(location, text::Quoted(owner.name), " has more than the limit of ",
                 kMaxMetricsPerBenchmark, " metrics");
  }
  if (++usage_.measurements > kMaxMeasurements) {
    source_.Fail(location, "more than the limit of ", kMaxMeasurements,
                 " measurements in one read");
  }
  CheckNameLength(source_, location, "metric", metric);
  CheckNameLength(source_, location, "unit", unit.name);
  CountCopiedBytes(location, owner.name.size() + metric.size() + unit.name.size());
  // The file is refused already, so a reader that carries on must not use more memory.
  if (!source_.ok() && !entries_.empty()) return {0, unit.scale};
  owner.entries.push_back(entries_.size());
  entries_.push_back(
      {{owner.name, owner.variant, std::string(metric), unit.name, unit.direction}, location});
  return {entries_.size() - 1, unit.scale};
}

void Collector::AddSample(Location location, Slot slot, double value, size_t launch,
                          uint64_t repeats) {
  if (repeats == 0 || !AcceptsValue(location, slot, value)) return;
  if (!HasRoomFor(location, static_cast<double>(repeats))) return;
  usage_.samples += repeats;
  EntryInThisRun(slot.index).sampled = true;
  const size_t launch_in_file = launch + (run_ << 32U);  // Runs share no launch.
  std::vector<double>& samples = SamplesOf(slot.index, launch_in_file);
  samples.insert(samples.end(), repeats, value * slot.scale + 0.0);  // Adding turns -0 into 0.
}

void Collector::AddSamples(Json list, Slot slot, size_t launch) {
  for (const Json value : list.Items()) AddSample(value.location(), slot, value.Number(), launch);
}

void Collector::SetSummary(Location location, Slot slot, const std::optional<Summary>& stated) {
  if (!stated || EntryInThisRun(slot.index).sampled) return;
  Summary summary = *stated;
  if (!AcceptsValue(location, slot, summary.centre)) return;
  summary.centre *= slot.scale;
  for (std::optional<double>* field : {&summary.mean, &summary.median, &summary.error,
                                       &summary.stddev, &summary.min, &summary.max}) {
    if (*field) **field *= slot.scale;
    if (*field && !std::isfinite(**field)) field->reset();
  }
  entries_[slot.index].measurement.summary = summary;
}

Collector::Entry& Collector::EntryInThisRun(size_t index) {
  Entry& entry = entries_[index];
  if (entry.run == run_) return entry;
  // An earlier run that gave only a summary becomes a launch of one sample.
  Measurement& measurement = entry.measurement;
  if (!entry.sampled && measurement.summary)
    measurement.launches.push_back({measurement.summary->centre});
  measurement.summary.reset();
  entry.run = run_;
  entry.sampled = false;
  entry.last_launch = SIZE_MAX;
  return entry;
}

void Collector::SetDefinition(Slot slot, absl::string_view definition) {
  Entry& entry = entries_[slot.index];
  if (CountCopiedBytes(entry.location, definition.size()))
    entry.measurement.definition = TruncatedText(definition);
}

void Collector::SetOutcome(Location location, size_t benchmark, Outcome outcome,
                           absl::string_view message) {
  const std::vector<size_t> measured = benchmarks_[benchmark].entries;
  for (const size_t index : measured) SetOutcome({index, 1}, outcome, message);
  if (measured.empty()) SetOutcome(MeasureTime(location, benchmark), outcome, message);
}

void Collector::SetOutcome(Slot slot, Outcome outcome, absl::string_view message) {
  Entry& entry = entries_[slot.index];
  if (entry.measurement.outcome == Outcome::kFailed || !source_.ok()) return;
  CountCopiedBytes(entry.location, message.size());
  entry.measurement.outcome = outcome;
  entry.measurement.message = TruncatedText(message);
}

bool Collector::HasRoomFor(Location location, double samples) {
  if (samples > static_cast<double>(kMaxSamples - usage_.samples)) {
    source_.Fail(location, "more than the limit of ", kMaxSamples, " samples in one read");
  }
  return source_.ok();
}

bool Collector::AcceptsValue(Location location, Slot slot, double written) {
  const Measurement& measurement = entries_[slot.index].measurement;
  if (measurement.outcome != Outcome::kOk || !source_.ok()) return false;
  const bool finite = std::isfinite(written * slot.scale);
  if (finite && written >= 0) return true;
  const bool is_amount = measurement.unit == kNanoseconds || measurement.unit == kBytes ||
                         measurement.metric == kThroughput;
  if (finite && !is_amount) return true;
  const std::string fault =
      absl::StrCat(finite ? "a negative value (" : "a value that is not a finite number (",
                   std::isnan(written) ? "NaN" : absl::StrCat(written), ")");
  // A counter that divided by zero does not make its benchmark a failure.
  const bool is_counter = measurement.direction == Direction::kUnknown;
  source_.Warn(location, DescribeMeasurement(measurement), " has ", fault, ", so it counts as ",
               is_counter ? "skipped" : "failed");
  SetOutcome(slot, is_counter ? Outcome::kSkipped : Outcome::kFailed, fault);
  return false;
}

std::vector<double>& Collector::SamplesOf(size_t index, size_t launch) {
  Entry& entry = entries_[index];
  std::vector<std::vector<double>>& launches = entry.measurement.launches;
  if (launches.empty() || launch != entry.last_launch) {
    const auto [found, added] = launch_positions_.try_emplace({index, launch}, launches.size());
    if (added) launches.emplace_back();
    entry.last_launch = launch;
    entry.last_position = found->second;
  }
  return launches[entry.last_position];
}

bool Collector::CountCopiedBytes(Location location, size_t bytes) {
  usage_.copied_bytes += bytes;
  if (usage_.copied_bytes > kMaxInputBytes) {
    source_.Fail(location, "names, and files that several results share, pass the limit of ",
                 kMaxInputBytes >> 20U, " MiB in all; read fewer at once");
  }
  return source_.ok();
}

std::vector<Measurement> Collector::TakeMeasurements() {
  std::vector<Measurement> measurements;
  measurements.reserve(entries_.size());
  for (Benchmark& benchmark : benchmarks_) {
    const auto time = std::ranges::find(benchmark.entries, kTime, [&](size_t index) {
      return absl::string_view(entries_[index].measurement.metric);
    });
    if (time != benchmark.entries.end()) std::rotate(benchmark.entries.begin(), time, time + 1);
    for (const size_t index : benchmark.entries) {
      Measurement& measurement = entries_[index].measurement;
      if (measurement.summary && !entries_[index].sampled && !measurement.launches.empty())
        measurement.launches.push_back({measurement.summary->centre});
      const bool has_values = !measurement.launches.empty() || measurement.summary;
      if (measurement.outcome == Outcome::kOk && !has_values) {
        source_.Warn(entries_[index].location, DescribeMeasurement(measurement),
                     " has no values, so it counts as failed");
        measurement.outcome = Outcome::kFailed;
        measurement.message = "no values";
      }
      const bool ok = measurement.outcome == Outcome::kOk;
      if (!ok || !measurement.launches.empty()) measurement.summary.reset();
      if (!ok) measurement.launches.clear();
      measurements.push_back(std::move(measurement));
    }
  }
  return measurements;
}

absl::string_view WithoutClashNumber(absl::string_view benchmark) {
  absl::string_view name = benchmark.substr(0, benchmark.find_last_not_of("0123456789") + 1);
  const bool ends_in_digits = name.size() < benchmark.size();
  if (ends_in_digits && absl::ConsumeSuffix(&name, kClashMark)) return name;
  return benchmark;
}

}  // namespace perflab::formats
