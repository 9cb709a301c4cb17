// Finds the commits that changed one series. No I/O, and no state: given the same answers, it asks
// the same questions, which is how an investigation resumes.

#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>
#include "absl/status/statusor.h"
#include "perflab/v1/investigation.pb.h"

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
    kUntestable,  // The newer commit does not build, or does not run the benchmark.
    kFailed,      // For any other reason.
  };

  bool changed() const { return kind == Kind::kChanged; }
  bool measured() const { return changed() || kind == Kind::kUnchanged; }

  Kind kind = Kind::kFailed;
  Size size;
  std::optional<double> ratio;
  std::string why;  // Unless it was measured.
};

struct Question {
  v1::Experiment::Aim aim = v1::Experiment::AIM_UNSPECIFIED;
  std::string base;
  std::string diff;
  // The size to tell from none, if not twice the user's threshold.
  std::optional<double> expected;
  // The same question with another number gets fresh rounds.
  int repeat = 0;
};

// An error from either call means that the answer is not there yet.
class Prober {
 public:
  virtual ~Prober() = default;
  virtual absl::StatusOr<Shown> Ask(const Question& question) = 0;
  // The first-parent line up to `last`, oldest first, without the ancestors of any of `known`.
  virtual absl::StatusOr<std::vector<v1::Revision>> LineTo(const std::string& last,
                                                           std::span<const std::string> known) = 0;
  // Says which commits the questions that follow are about.
  virtual void Suspect(const v1::Range& /*range*/, size_t /*commits*/) {}
};

struct Search {
  std::string good;
  std::string bad;
  Shown whole;       // Of `bad` against `good`, which is changed.
  double least = 0;  // The size of the threshold.
  std::vector<std::string> suspects;
};

// At least one change, without movements or evidence.
absl::StatusOr<std::vector<v1::Change>> Bisect(const Search& search, Prober& prober);

}  // namespace perflab::analyzer
