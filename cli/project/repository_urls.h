// The URLs by which a lab can fetch a repository that is a path on this machine.
#pragma once

#include "absl/status/status.h"
#include "perflab/v1/lab.pb.h"

namespace perflab::cli {

// For a repository that is a path: adds where a lab may find its newer commits.
void AddRemotes(v1::Repository& repository);

// Turns each repository that is a path into a URL, which a controller on this host can fetch.
absl::Status UseFileUrls(v1::ProjectConfig& config);

}  // namespace perflab::cli
