// Runs a search's probes of one series as experiments. No I/O.

#pragma once

#include "analyzer/experiment/experiment_runner.h"
#include "analyzer/investigate/bisect.h"

namespace perflab::analyzer {

// Refers to all that it is given.
class SeriesProber : public Prober {
 public:
  // `whole` is the series between the two ends, and `sought` is Slower or Faster.
  SeriesProber(const v1::RunRequest& asked, const SeriesResult& whole, v1::Verdict sought,
               ExperimentRunner& runner)
      : asked_(asked), whole_(whole), sought_(sought), runner_(runner) {}

  ProbeResult ProbeResultOf(const SeriesResult& series_result) const;

  // Of the last run that measured this pair until it was sure, or null.
  const ExperimentResult* DirectTest(const v1::Range& range) const;

  absl::StatusOr<ProbeResult> Measure(const Probe& probe) override;
  absl::StatusOr<std::map<std::string, double>> StoredLevels() override;
  absl::StatusOr<v1::Commits> LineTo(const std::string& last,
                                     std::span<const std::string> known) override {
    return runner_.LineTo(last, known);
  }
  absl::StatusOr<v1::Unrolled> Unroll(const std::string& commit) override {
    return runner_.Unroll(commit);
  }
  void Suspect(const v1::Range& range, size_t commits) override { runner_.Suspect(range, commits); }

 private:
  // 1 if a rise in the series' value is what is sought, else -1.
  double Sign() const;

  const v1::RunRequest& asked_;
  const SeriesResult& whole_;
  v1::Verdict sought_;
  ExperimentRunner& runner_;
  std::map<std::pair<std::string, std::string>, const ExperimentResult*> direct_tests_;
};

}  // namespace perflab::analyzer
