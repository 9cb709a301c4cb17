#pragma once

#include <map>
#include <set>
#include <string>
#include "analyzer/experiment/experiment_runner.h"
#include "analyzer/controller_client/controller_client.h"

namespace perflab::analyzer {

// What one investigation has read from the lab, so that it is read once.
struct Notebook {
  std::map<std::string, ExperimentResult> outcomes;  // By experiment's key.
  // These three by the request.
  std::map<std::string, v1::Commits> lines;
  std::map<std::string, v1::Unrolled> rolls;
  std::map<std::string, v1::SourceDiffs> sources;
};

// The real lab as a laboratory. It answers from the investigation's experiments, and adds one for a
// new question. Refers to all that it is given.
class Experiments : public Laboratory {
 public:
  // No run is submitted to one of `taken`, and each new run adds its machines there.
  Experiments(const Lab& lab, v1::Investigation& investigation, Notebook& notebook,
              std::set<std::string>& taken)
      : lab_(lab), investigation_(investigation), notebook_(notebook), taken_(taken) {}

  absl::StatusOr<const ExperimentResult*> Run(v1::Experiment::Aim aim, const v1::RunRequest& request,
                                     int repeat) override;
  absl::StatusOr<v1::Commits> LineTo(const std::string& last,
                                     std::span<const std::string> known) override;
  absl::StatusOr<v1::Unrolled> Unroll(const std::string& commit) override;
  absl::StatusOr<std::map<std::string, double>> History(const v1::Movement& series) override;
  absl::StatusOr<v1::SourceDiffs> DiffSources(const v1::DiffSourcesRequest& request) override;

  void Suspect(const v1::Range& range, size_t commits) override {
    suspected_ = range;
    suspected_count_ = commits;
  }

  // True for the error that says only that a run has yet to end.
  static bool IsWaiting(const absl::Status& status) { return absl::IsOutOfRange(status); }

 private:
  absl::Status Submit(v1::RunRequest request, v1::Experiment& experiment);
  absl::StatusOr<ExperimentResult> Read(const v1::RunRequest& request, v1::Experiment& experiment) const;
  absl::Duration Spent() const;
  template <typename Method, typename Request, typename Response>
  absl::StatusOr<Response> CallOnce(Method method, Request request,
                                    std::map<std::string, Response>& answers) const;

  const Lab& lab_;
  v1::Investigation& investigation_;
  Notebook& notebook_;
  std::set<std::string>& taken_;
  v1::Range suspected_;
  size_t suspected_count_ = 0;
};

}  // namespace perflab::analyzer
