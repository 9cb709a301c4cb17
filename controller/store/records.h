// Projects, branches and runs in the store, with the indexes that go with them.
#pragma once

#include <functional>
#include <string>

#include "controller/store/store.h"
#include "perflab/v1/controller.pb.h"
#include "perflab/v1/store.pb.h"
#include "perflab/v1/tracking.pb.h"

namespace perflab::controller {

absl::StatusOr<bool> HasProject(const Store& store, const std::string& project);
// NotFound, with a suggestion, unless the project exists.
absl::Status RequireProject(const Store& store, const std::string& project);

// Adds the project to the batch unless it exists.
absl::Status EnsureProject(const Store& store, const std::string& project, Batch& batch);

// The record of a branch, or one with only its name. An empty name stands for the main branch.
absl::StatusOr<v1::Branch> BranchNamed(const Store& store, const std::string& project,
                                       const std::string& name);

// Also adds its project and revisions where they are new, but not its jobs.
absl::Status PutNewRun(const Store& store, v1::Run run, const std::string& digest, Batch& batch);

// The run that this request made before, if it has an id and did. `digest` is of the request.
absl::StatusOr<std::optional<uint64_t>> FindSubmission(const Store& store,
                                                       const v1::RunRequest& request,
                                                       const std::string& submitter,
                                                       const std::string& digest);

void PutJob(const v1::Job& job, Batch& batch);

// The record of a file that has just been received.
v1::RawFile NewRawFile(absl::string_view path, std::string bytes);

// Without its jobs. Empty if there is no such run.
absl::StatusOr<std::optional<v1::Run>> FindRun(const Store& store, uint64_t id);
// The same, for a run that must exist. The error is worded for whoever gave the id.
absl::StatusOr<v1::Run> LoadRun(const Store& store, uint64_t id);

absl::StatusOr<v1::Run> LoadRunWithJobs(const Store& store, uint64_t id);

// Visits the runs that `request` asks for, newest first and after the key suffix `after`, while
// `visit(suffix, run)` returns true.
absl::Status ScanRuns(const Store& store, const v1::ListRunsRequest& request,
                      absl::string_view after,
                      const std::function<bool(absl::string_view, v1::Run)>& visit);

}  // namespace perflab::controller
