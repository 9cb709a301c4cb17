// Saves the profiles, traces and listings that a lab collected.
#pragma once

#include <filesystem>
#include <map>
#include <string>

#include "cli/client/lab_client.h"
#include "perflab/v1/investigation.pb.h"

namespace perflab::cli {

// Saves the files that an inspection collected, and gives their paths and sizes.
absl::StatusOr<std::map<std::string, uint64_t>> SaveRunFiles(const LabClient& lab, uint64_t run,
                                                             const std::filesystem::path& folder);

// Saves the files of its runs, and both sides' stacks if it has any.
absl::Status SaveEvidence(const LabClient& lab, const v1::Evidence& evidence,
                          const std::filesystem::path& folder);

}  // namespace perflab::cli
