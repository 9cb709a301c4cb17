// Builds the inputs of a matrix in a few words.
#pragma once

#include <random>

#include "analyzer/matrix/build_matrix.h"
#include "analyzer/matrix/from_files.h"
#include "analyzer/matrix/from_lab.h"
#include "analyzer/matrix/options.h"
#include "model/launch_encoding.h"
#include "tests/support/protos.h"
#include "tests/support/testing.h"

namespace perflab::test {

using Values = std::vector<double>;

inline v1::MatrixOptions Options(const std::string& text = "") {
  return Must(analyzer::CompleteOptions(Proto<v1::MatrixOptions>(text)));
}

// `count` values that scatter evenly by `spread` around `centre`, in no order.
inline Values Around(double centre, size_t count = 10, double spread = 0.01) {
  Values values;
  for (size_t at = 0; at < count; ++at) {
    values.push_back(
        centre * (1 + spread * (2 * static_cast<double>(at) / static_cast<double>(count - 1) - 1)));
  }
  std::ranges::shuffle(values, std::minstd_rand(static_cast<unsigned>(centre) + 1));
  return values;
}

// One launch for each value.
inline formats::Measurement Launches(const std::string& benchmark, const Values& values,
                                     const std::string& metric = "time",
                                     const std::string& unit = "ns") {
  formats::Measurement measurement{.benchmark = benchmark, .metric = metric, .unit = unit};
  for (const double value : values) measurement.launches.push_back({value});
  return measurement;
}

inline formats::Measurement Samples(const std::string& benchmark, const Values& values) {
  return {.benchmark = benchmark, .metric = "time", .unit = "ns", .launches = {values}};
}

inline v1::Matrix CompareFiles(const std::vector<formats::Measurement>& base,
                               const std::vector<formats::Measurement>& diff,
                               const std::string& options = "") {
  analyzer::FileResults files;
  files.Add("m", "base", {.measurements = base});
  files.Add("m", "diff", {.measurements = diff});
  return files.Compare({"base", "diff"}, Options(options));
}

inline v1::Cell CellOfFiles(const formats::Measurement& base, const formats::Measurement& diff,
                            const std::string& options = "") {
  return CompareFiles({base}, {diff}, options).rows(0).cells(0);
}

inline const v1::Row& RowOf(const v1::Matrix& matrix, const std::string& benchmark) {
  for (const v1::Row& row : matrix.rows()) {
    if (row.subject().benchmark() == benchmark) return row;
  }
  throw std::runtime_error("no row " + benchmark);
}

// The records of one run of two arms with one benchmark, "b".
class PairedRun {
 public:
  PairedRun() {
    records_.runs.push_back(Proto<v1::Run>(R"(id: 1 request {
        config { suites { name: "micro" } } arms { revision { id: "old" } } arms { revision { id: "new" } } })"));
    records_.subjects[1] = Proto<v1::Subject>(
        R"(id: 1 benchmark: "b" metric: "time" unit: "ns" direction: DIRECTION_LOWER_IS_BETTER)");
  }

  // The launches that follow belong to it.
  v1::Job& AddJob(const std::string& machine) {
    v1::Job& job = *records_.runs[0].add_jobs();
    job = Proto<v1::Job>(R"(state: STATE_SUCCEEDED attempt: 1 configuration: "default")");
    job.set_id(records_.runs[0].jobs_size());
    job.set_machine(machine);
    return job;
  }

  v1::Launch& AddLaunch(uint32_t arm, uint32_t round, const Values& samples) {
    const v1::Job& job = *records_.runs[0].jobs().rbegin();
    v1::Launch& launch = records_.launches.emplace_back();
    launch.set_id(records_.launches.size());
    launch.set_job_id(job.id());
    launch.set_attempt(job.attempt());
    launch.set_machine(job.machine());
    launch.set_configuration(job.configuration());
    launch.set_suite("micro");
    launch.set_revision(arm == 0 ? "old" : "new");
    launch.set_arm(arm);
    launch.set_round(round);
    if (samples.empty()) return launch;
    v1::Measurement& measurement = *launch.add_measurements();
    measurement.set_subject(1);
    measurement.mutable_samples()->Assign(samples.begin(), samples.end());
    return launch;
  }

  void AddRounds(const Values& base, const Values& diff) {
    for (uint32_t round = 0; round < base.size(); ++round) {
      AddLaunch(0, round, {base[round]});
      AddLaunch(1, round, {diff[round]});
    }
  }

  v1::Matrix Matrix(const std::string& options = "") const {
    return analyzer::BuildMatrix(analyzer::CompareArms(records_, {0, 1}, Heading(options)));
  }

  v1::Matrix StoredMatrix() const {
    return analyzer::BuildMatrix(analyzer::CompareStored(records_, Heading("")));
  }

 private:
  v1::Matrix Heading(const std::string& options) const {
    v1::Matrix heading;
    heading.set_project("p");
    *heading.mutable_base() = records_.runs[0].request().arms(0);
    *heading.mutable_diff() = records_.runs[0].request().arms(1);
    *heading.mutable_options() = Options(options);
    return heading;
  }

  analyzer::LabRecords records_;
};

}  // namespace perflab::test
