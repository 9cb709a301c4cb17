// What JMH's outputs have in common.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "formats/core/collector.h"

namespace perflab::formats::jmh {

// One benchmark in one mode, with one set of parameters.
struct Trial {
  Location location = 0;
  std::string name;           // With its parameters.
  absl::string_view mode;     // "thrpt", "avgt", "sample" or "ss".
  absl::string_view threads;  // Empty where the output does not tell.
};

// Names a file's trials and their metrics. It must see all of them before the first is added.
class Trials {
 public:
  Trials(Source& source, Collector& out) : source_(source), out_(out) {}

  void Observe(const Trial& trial);

  // Gives its benchmark.
  size_t Add(const Trial& trial);

  // `label` is that of a secondary result, or empty for the primary one.
  Collector::Slot Measure(const Trial& trial, size_t benchmark, absl::string_view label,
                          absl::string_view unit);

 private:
  struct SameNameTrials {
    // A throughput and a time are two metrics of one benchmark, but two times are not.
    bool are_one_benchmark() const {
      return time_trials <= 1 && throughput_trials <= 1 && !threads_differ;
    }

    int time_trials = 0;
    int throughput_trials = 0;
    absl::string_view threads;
    bool threads_differ = false;
  };

  Source& source_;
  Collector& out_;
  absl::flat_hash_map<std::string, SameNameTrials> by_name_;
};

// A row of the table or of the CSV. Secondary results follow their trial's.
struct Score {
  Trial trial;
  absl::string_view label;
  absl::string_view unit;
  double score = 0;
  std::optional<double> error;
};

// `written` is the benchmark's name, and perhaps a colon and a label.
Score ScoreOf(Location location, absl::string_view written, absl::string_view parameters);

void AddScores(const std::vector<Score>& scores, Source& source, Collector& out);

}  // namespace perflab::formats::jmh
