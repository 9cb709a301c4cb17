// The runs that --local remembers, each in a file of the user's folder. They are read with no lab.
#pragma once

#include <filesystem>
#include <vector>

#include "cli/client/lab_client.h"
#include "perflab/v1/store.pb.h"

namespace perflab::cli {

constexpr uint32_t kLocalRunFormat = 1;

// Where --local keeps whatever outlasts a run.
std::filesystem::path LocalFolder();

// A run that has ended, with its launches.
absl::StatusOr<v1::LocalRun> ReadWholeRun(const LabClient& lab, const v1::Run& run);

// Gives it the next number, and forgets all but the last 50.
absl::Status RememberLocalRun(v1::LocalRun& run);

// Newest first.
std::vector<uint64_t> LocalRunIds();

// With 0, the newest.
absl::StatusOr<v1::LocalRun> LoadLocalRun(uint64_t id);

// As LabClient::MatricesOf. The options are complete.
std::vector<v1::Matrix> MatricesOf(v1::LocalRun run, const v1::MatrixOptions& options);

}  // namespace perflab::cli
