#pragma once

#include <functional>
#include <map>
#include <mutex>
#include <span>
#include <string>

#include "common/archive/archive.h"
#include "controller/registry/machine_registry.h"
#include "controller/store/by_project.h"
#include "controller/store/store.h"
#include "model/benchmark_metric_table.h"
#include "perflab/v1/controller.pb.h"

namespace perflab::controller {

// The one way in and out for measurements, from agents and imports alike.
// Safe to share between threads.
class LaunchStore {
 public:
  LaunchStore(Store& store, const MachineRegistry& machines) : store_(store), machines_(machines) {}

  // Adds a launch to `batch`, with its id, its measurements, its points and the files that they
  // came from. Names that are new to the project are stored at once; on their own they are never
  // seen.
  absl::Status Add(const std::string& project, v1::Launch launch,
                   std::span<const formats::Measurement> measurements,
                   std::vector<archive::File> raw, Batch& batch);

  // Streams stored launches through `send`, holding one message at a time. Of one run, those up to
  // the id `after` can be left out.
  absl::Status Read(const v1::ReadLaunchesRequest& request,
                    const std::function<absl::Status(const v1::ReadLaunchesResponse&)>& send,
                    uint64_t after = 0);

  absl::StatusOr<v1::Subject> SubjectOf(const std::string& project, uint32_t id);

  // To be called once a project has been deleted.
  void Forget(const std::string& project);

 private:
  class Reader;

  struct SubjectCache {
    std::mutex mutex;
    std::optional<model::BenchmarkMetricTable> table;
  };

  // Needs the mutex of `cache`.
  absl::StatusOr<model::BenchmarkMetricTable*> Load(const std::string& project,
                                                    SubjectCache& cache) const;

  Store& store_;
  const MachineRegistry& machines_;
  ByProject<SubjectCache> subject_caches_;
};

}  // namespace perflab::controller
