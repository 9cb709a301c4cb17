// Puts a search's questions about one series to the lab. No I/O.

#pragma once

#include "analyzer/investigate/bisect.h"
#include "analyzer/experiment/experiment_runner.h"

namespace perflab::analyzer {

// Refers to all that it is given.
class SeriesProber : public Prober {
 public:
  // `whole` is the series between the two ends, and `sought` is Slower or Faster.
  SeriesProber(const v1::RunRequest& asked, const SeriesResult& whole, v1::Verdict sought,
               Laboratory& laboratory)
      : asked_(asked), whole_(whole), sought_(sought), laboratory_(laboratory) {}

  Shown ShownBy(const SeriesResult& reading) const;

  // Of the last run that measured this pair until it was sure, or null.
  const ExperimentResult* DirectTest(const v1::Range& range) const;

  absl::StatusOr<Shown> Ask(const Question& question) override;
  absl::StatusOr<std::map<std::string, double>> StoredLevels() override;
  absl::StatusOr<v1::Commits> LineTo(const std::string& last,
                                     std::span<const std::string> known) override {
    return laboratory_.LineTo(last, known);
  }
  absl::StatusOr<v1::Unrolled> Unroll(const std::string& commit) override {
    return laboratory_.Unroll(commit);
  }
  void Suspect(const v1::Range& range, size_t commits) override {
    laboratory_.Suspect(range, commits);
  }

 private:
  // 1 if a rise in the series' value is what is sought, else -1.
  double Sign() const;

  const v1::RunRequest& asked_;
  const SeriesResult& whole_;
  v1::Verdict sought_;
  Laboratory& laboratory_;
  std::map<std::pair<std::string, std::string>, const ExperimentResult*> direct_tests_;
};

}  // namespace perflab::analyzer
