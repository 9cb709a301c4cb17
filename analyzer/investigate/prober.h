// The paired runs that a search asks for, of one series, and their results.

#pragma once

#include <array>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>
#include "absl/status/statusor.h"
#include "analyzer/experiment/experiment_result.h"
#include "perflab/v1/investigation.pb.h"
#include "perflab/v1/tracking.pb.h"

namespace perflab::analyzer {

// What a probe's run showed.
struct ProbeResult {
  enum class Kind : uint8_t {
    kChanged,
    kUnchanged,
    kKnownPrograms,   // Nothing was launched, as the probe allowed.
    kUntestable,      // The newer commit does not build, or does not run the benchmark.
    kUntestableBase,  // The same of the older one.
    kFailed,          // For any other reason.
  };

  bool changed() const { return kind == Kind::kChanged; }
  bool measured() const { return changed() || kind == Kind::kUnchanged; }

  Kind kind = Kind::kFailed;
  ChangeSize size;
  std::optional<double> ratio;
  std::vector<double> rounds;  // The size in each.
  v1::Movement series;
  std::string why;                      // Unless it was measured.
  std::array<std::string, 2> programs;  // The digests of both builds, if they are known.
};

// A paired run of two commits.
struct Probe {
  v1::Experiment::Aim aim = v1::Experiment::AIM_UNSPECIFIED;
  std::string base;
  std::string diff;
  uint32_t rounds = 0;  // 0 measures until it is sure.
  // The same probe with another number gets fresh rounds.
  int repeat = 0;
  // Nothing need be measured if the newer commit builds one of these.
  std::vector<std::string> known_programs;
};

// Errors are those of an ExperimentRunner.
class Prober {
 public:
  virtual ~Prober() = default;
  virtual absl::StatusOr<ProbeResult> Measure(const Probe& probe) = 0;
  // These two are as in ExperimentRunner.
  virtual absl::StatusOr<v1::Commits> LineTo(const std::string& last,
                                             std::span<const std::string> known) = 0;
  virtual absl::StatusOr<v1::Unrolled> Unroll(const std::string& commit) = 0;
  // By commit, the logarithms of the values in its history, signed as a ChangeSize is.
  virtual absl::StatusOr<std::map<std::string, double>> StoredLevels() = 0;
  // Says which commits the probes that follow are about.
  virtual void Suspect(const v1::Range& range, size_t commits) = 0;
};

}  // namespace perflab::analyzer
