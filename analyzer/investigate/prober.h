// What a search asks about one series, and what it is told.

#pragma once

#include <array>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>
#include "absl/status/statusor.h"
#include "perflab/v1/investigation.pb.h"
#include "perflab/v1/tracking.pb.h"

namespace perflab::analyzer {

// The logarithm of a change, positive in the direction that is sought.
struct Size {
  double estimate = 0;
  double low = 0;
  double high = 0;
};

// What a paired run showed.
struct Shown {
  enum class Kind : uint8_t {
    kChanged,
    kUnchanged,
    kKnownPrograms,   // Nothing was launched, as the question allowed.
    kUntestable,      // The newer commit does not build, or does not run the benchmark.
    kUntestableBase,  // The same of the older one.
    kFailed,          // For any other reason.
  };

  bool changed() const { return kind == Kind::kChanged; }
  bool measured() const { return changed() || kind == Kind::kUnchanged; }

  Kind kind = Kind::kFailed;
  Size size;
  std::optional<double> ratio;
  std::vector<double> rounds;  // The size in each.
  v1::Movement series;
  std::string why;                      // Unless it was measured.
  std::array<std::string, 2> programs;  // The digests of both builds, if they are known.
};

struct Question {
  v1::Experiment::Aim aim = v1::Experiment::AIM_UNSPECIFIED;
  std::string base;
  std::string diff;
  uint32_t rounds = 0;  // 0 measures until it is sure.
  // The same question with another number gets fresh rounds.
  int repeat = 0;
  // Nothing need be measured if the newer commit builds one of these.
  std::vector<std::string> known_programs;
};

// An error from any call means that the answer is not there yet.
class Prober {
 public:
  virtual ~Prober() = default;
  virtual absl::StatusOr<Shown> Ask(const Question& question) = 0;
  // The first-parent line up to `last`, oldest first, without the ancestors of any of `known`.
  virtual absl::StatusOr<v1::Commits> LineTo(const std::string& last,
                                             std::span<const std::string> known) = 0;
  virtual absl::StatusOr<v1::Unrolled> Unroll(const std::string& commit) = 0;
  // By commit, the logarithms of the values in its history, signed as a Size is.
  virtual absl::StatusOr<std::map<std::string, double>> StoredLevels() = 0;
  // Says which commits the questions that follow are about.
  virtual void Suspect(const v1::Range& range, size_t commits) = 0;
};

}  // namespace perflab::analyzer
