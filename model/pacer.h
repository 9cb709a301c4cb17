// Between the controller, which knows harnesses, and the analyzer's library, which knows
// statistics.
#pragma once

#include <algorithm>
#include <functional>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "absl/time/time.h"
#include "formats/harnesses/timing.h"
#include "perflab/v1/store.pb.h"

namespace perflab::model {

struct PacedSuite {
  // How many benchmarks a launch of this length takes.
  size_t BatchSizeFor(absl::Duration length) const {
    if (batch_time == absl::ZeroDuration() || length == absl::ZeroDuration()) return batch;
    return std::clamp<size_t>(batch_time / (length * lengths_spent), 1, batch);
  }

  uint32_t index = 0;  // Into the run's suites.
  std::string name;
  std::vector<std::string> listed;  // One empty name if it is launched whole.
  size_t batch = 1;                 // The most that one launch takes.
  absl::Duration batch_time;        // If not zero, it takes fewer where they would measure longer.
  bool has_layouts = false;
  bool counts_instructions = false;
  bool is_service = false;
  size_t step_bytes = 0;  // Of a launch's step, without its names.

  formats::MeasuringLengths lengths;  // All zero if the lab cannot set them.
  double lengths_spent = 1;           // As in Timing.
  absl::Duration start;               // What a launch spends before it measures.
  std::optional<uint64_t> start_waits;

  // Whether a result belongs to a listed name.
  std::function<bool(const std::string& listed, const std::string& benchmark)> produces =
      std::equal_to<>();
  // Whether the machine and the harness can measure it by CPU time, beside the other arms.
  std::function<bool(const std::string& listed)> can_share_core = [](const std::string&) {
    return false;
  };

  std::map<std::string, v1::KnownNoise> known;
};

struct PacerProgress {
  v1::Tally tally;
  uint64_t launches_left = 0;
  double share_done = 0;  // Of the time that measuring will take. 0 until there is any.
};

// Decides what one job of an adaptive run launches next. Its answers follow from the launches that
// it has been given, so a new one takes over where another left off. For one thread at a time.
class Pacer {
 public:
  virtual ~Pacer() = default;

  // Each launch once, whole, in order of id, and after its subjects.
  virtual void Add(const v1::Subject& subject) = 0;
  virtual void Add(v1::Launch launch) = 0;

  // Empty once everything is settled.
  virtual v1::StagePlan Next() = 0;

  // As of the last plan.
  virtual PacerProgress Progress() const = 0;

  // What it was told of this suite, brought up to date.
  virtual v1::SuiteNoise NoiseOf(uint32_t suite) const = 0;
};

using PacerFactory = std::function<std::unique_ptr<Pacer>(const v1::Run&, std::vector<PacedSuite>)>;

}  // namespace perflab::model
