// Gathers one file's measurements, and holds every reader to the same rules on bad values, mixed
// units, clashing names and limits. Faults go to the file's Source.
#pragma once

#include <cmath>
#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/string_view.h"
#include "formats/core/read_limits.h"
#include "formats/core/result.h"
#include "formats/core/units.h"
#include "formats/syntax/json.h"
#include "formats/syntax/source.h"

namespace perflab::formats {

class Collector {
 public:
  // A measurement, and how to scale the values of the row at hand.
  struct Slot {
    size_t index;
    double scale;
  };

  Collector(Source& source, ReadUsage& usage) : source_(source), usage_(usage) {}

  Facts& facts() { return facts_; }

  // What the file says it measured, such as a commit. Pooling two such files draws a warning.
  const std::string& revision() const { return revision_; }
  void set_revision(absl::string_view revision) { revision_ = std::string(revision); }

  // Warns that the output lacks `ending`, with which its harness ends a run.
  void NoteCutOff(absl::string_view ending);
  void set_cut_off() { cut_off_ = true; }
  bool cut_off() const { return cut_off_; }

  // What follows is another run in the same file. Its benchmarks gain launches.
  void StartRun() { ++run_; }

  // For a harness whose names are unique, so that a repeated name starts another run.
  size_t AddBenchmarkOrStartRun(Location location, absl::string_view name);

  // Starts a benchmark that a run should hold once. If the name is taken, this one is numbered
  // and a warning says so.
  size_t NewBenchmark(Location location, absl::string_view name, absl::string_view variant = "");

  // The benchmark of this name, for files that have a row for each sample.
  size_t FindOrAddBenchmark(Location location, absl::string_view name);

  // The benchmark's measurement of `metric`, in a unit that must agree with its earlier rows.
  Slot Measure(Location location, size_t benchmark, absl::string_view metric, const Unit& unit);

  // The same for its time, given in ns.
  Slot MeasureTime(Location location, size_t benchmark) {
    return Measure(location, benchmark, kTime, NormaliseUnit(kNanoseconds));
  }

  // Samples with one `launch` number share a process. NaN, infinity, or a negative time, size or
  // rate spoils the whole measurement, with a warning: leaving it out could bias the rest.
  void AddSample(Location location, Slot slot, double value, size_t launch = 0,
                 uint64_t repeats = 1);

  // Adds each number in a JSON list.
  void AddSamples(Json list, Slot slot, size_t launch = 0);

  // Used only if the measurement gets no samples in this run. The centres of several runs become
  // launches of one sample. Fields that are not finite are dropped.
  void SetSummary(Location location, Slot slot, const std::optional<Summary>& stated);

  // Measure and SetSummary in one, for a metric of which the file states only a summary.
  void AddSummary(Location location, size_t benchmark, absl::string_view metric, const Unit& unit,
                  const std::optional<Summary>& stated) {
    SetSummary(location, Measure(location, benchmark, metric, unit), stated);
  }

  void SetDefinition(Slot slot, absl::string_view definition);

  void SetLastOperations(Slot slot, double count) {
    entries_[slot.index].measurement.last_operations = std::isfinite(count) ? count : 0;
  }

  // For all of a benchmark's metrics, or for its `time` if it has none yet.
  void SetOutcome(Location location, size_t benchmark, Outcome outcome, absl::string_view message);

  // Discards the measurement's values, past and future.
  void SetOutcome(Slot slot, Outcome outcome, absl::string_view message);

  // Fails the source if that many more samples would pass the limit.
  bool HasRoomFor(Location location, double samples);

  // Counts copied text, such as names, against its limit, and fails the source past it.
  bool CountCopiedBytes(Location location, size_t bytes);

  std::vector<Measurement> TakeMeasurements();

 private:
  struct Benchmark {
    std::string name;
    std::string variant;
    std::vector<size_t> entries;
    size_t name_clashes = 0;
    size_t run = 0;  // The last run that had this benchmark.
  };

  struct Entry {
    Measurement measurement;
    Location location;
    size_t last_launch = 0;
    size_t last_position = 0;  // Of that launch in `measurement.launches`.
    size_t run = 0;            // The last run that gave it a value.
    bool sampled = false;      // In that run.
  };

  Entry& EntryInThisRun(size_t index);
  bool AcceptsValue(Location location, Slot slot, double written);
  std::vector<double>& SamplesOf(size_t index, size_t launch);

  Source& source_;
  ReadUsage& usage_;
  size_t run_ = 0;
  bool cut_off_ = false;
  Facts facts_;
  std::string revision_;
  std::vector<Benchmark> benchmarks_;
  absl::flat_hash_map<std::string, size_t> benchmark_by_name_;
  std::vector<Entry> entries_;
  absl::flat_hash_map<std::pair<size_t, size_t>, size_t> launch_positions_;
};

// The name that NewBenchmark was given, before any numbering.
absl::string_view WithoutClashNumber(absl::string_view benchmark);

}  // namespace perflab::formats
