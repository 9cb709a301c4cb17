// A simulated lab: the product's pacer, statistics and search, over launches that are replayed
// from a recording or made up.

#pragma once

#include <deque>
#include <functional>
#include <map>
#include <random>
#include <set>
#include "analyzer/experiment/experiment_runner.h"
#include "analyzer/matrix/from_lab.h"
#include "model/pacer.h"

namespace perflab::test {

// The samples of each launch. Launches 2k and 2k + 1 ran back to back.
using Recording = std::vector<std::vector<double>>;

// Of each benchmark in a file of the real data's noise folder.
std::vector<Recording> RecordedNoise(const std::string& file = "pairs.csv");

// Normal noise of this spread around 1,000 ns.
Recording MadeUpNoise(double spread);

// The same in logarithms, for spreads that would reach under zero.
Recording MadeUpWideNoise(double spread);

class RecordedLab : public analyzer::ExperimentRunner {
 public:
  // How many times its usual time a benchmark takes. Nothing if the commit does not build.
  using Cost = std::function<std::optional<double>(const std::string& commit,
                                                   const std::string& benchmark, uint32_t layout)>;

  // Its commits are "0" to the number of `commits`, in one line.
  RecordedLab(const Recording& noise, unsigned seed, Cost cost, int commits = 1);

  // One job, of every benchmark that the request's filters name, from a random place in the noise.
  std::pair<v1::Run, v1::Matrix> Measure(const v1::RunRequest& request);

  absl::StatusOr<const analyzer::ExperimentResult*> Run(v1::Experiment::Aim aim,
                                                        const v1::RunRequest& request,
                                                        int repeat) override;
  absl::StatusOr<v1::Commits> LineTo(const std::string& last,
                                     std::span<const std::string> known) override;
  absl::StatusOr<std::map<std::string, double>> History(const v1::Movement& /*series*/) override {
    return history;
  }

  // From "0" to the last commit.
  v1::Conclusion Investigate(v1::Investigation asked = {});

  // Of "0" against the last commit, at 5% with no noise floor.
  v1::RunRequest Request() const;

  std::map<std::string, std::vector<std::string>> parents;
  std::map<std::string, double> history;
  std::set<std::string> documents;
  std::function<std::string(const std::string& commit)> programs;  // Their digest, if it is set.
  std::vector<std::string> benchmarks = {"b"};
  std::vector<std::string> experiments;  // "verify 3 4", for each so far.
  size_t most_experiments = SIZE_MAX;
  absl::Duration launch_time = absl::Milliseconds(100);
  bool paced = true;  // False for an agent of version 0.1.0.
  uint64_t launches = 0;

 private:
  void Launch(const v1::Run& run, const v1::StagePlan::Batch& batch, size_t start,
              std::vector<v1::Launch>& stored);
  void LaunchByBatch(const v1::Run& run, analyzer::LabRecords& records);
  void LaunchPaced(const v1::Run& run, analyzer::LabRecords& records);

  const Recording& noise_;
  std::mt19937 random_;
  Cost cost_;
  std::string last_;
  std::map<uint32_t, size_t> firsts_;  // By benchmark, the side that went first in the last round.
  std::deque<analyzer::ExperimentResult> outcomes_;
};

struct VerdictRates {
  void Add(const v1::Cell& cell, double true_ratio);
  double Share(int count) const { return static_cast<double>(count) / trials; }

  int trials = 0;
  int slower = 0;
  int faster = 0;
  int covered = 0;  // By the interval.
  int rounds = 0;
};

// Trials of one benchmark each, whose diff takes `slowdown` times as long. `rounds` is as in a run.
VerdictRates ReplayVerdicts(const std::vector<Recording>& noise, double slowdown, uint32_t rounds,
                            int trials, bool recheck = false);

struct BisectRates {
  int right = 0;  // That commit, and no other.
  int wrong = 0;  // Any other commit.
  int ranges = 0;
  int experiments = 0;
  uint64_t launches = 0;
};

// Over 64 commits, of which a random one makes a benchmark take `slowdown` times as long.
BisectRates ReplayBisections(const std::vector<Recording>& noise, double slowdown, int trials);

}  // namespace perflab::test
