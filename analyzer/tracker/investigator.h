// Starts a project's investigations, and moves them on as their runs end.
#pragma once

#include <map>
#include <set>
#include <string>
#include "analyzer/tracker/lab_experiments.h"

namespace perflab::analyzer {

// Starts an investigation for each of a project's alerts that needs one, and takes each running one
// as far as it can go without waiting. For one thread.
class Investigator {
 public:
  Investigator(ControllerClient controller, std::string project)
      : controller_(std::move(controller)), project_(std::move(project)) {}

  // Gives when a fetch that failed is next to be tried.
  absl::StatusOr<absl::Time> Run();

 private:
  struct FetchRetry {
    uint32_t failures = 0;
    absl::Time due = absl::InfinitePast();
  };

  // False once it has failed too often.
  bool PostponeFetch(const v1::Investigation& investigation);
  absl::Status StartForAlerts(const std::vector<v1::Alert>& alerts);
  // Those that are at one of the lab's own experiments.
  absl::StatusOr<std::set<std::string>> BusyMachines(
      const std::vector<v1::Investigation>& running) const;
  // True for one that the lab started for an alert which no longer needs it.
  bool IsObsolete(const v1::Investigation& investigation,
                  const std::vector<v1::Alert>& alerts) const;
  // Gives the investigation its budget and, if it is an alert's, its request.
  absl::Status Prepare(v1::Investigation& investigation) const;
  absl::StatusOr<v1::ProjectConfig> ConfigAt(const v1::Finding& finding) const;
  absl::Status Advance(const v1::Investigation& stored, std::set<std::string>& busy_machines);
  absl::Status UpdateAlerts(const v1::Investigation& investigation) const;

  ControllerClient controller_;
  std::string project_;
  v1::ProjectConfig config_;  // As stored.
  std::map<uint64_t, InvestigationCache> caches_;
  std::map<uint64_t, FetchRetry> retries_;  // By investigation.
};

}  // namespace perflab::analyzer
