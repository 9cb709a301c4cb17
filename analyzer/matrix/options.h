#pragma once

#include <string>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "perflab/v1/matrix.pb.h"

namespace perflab::analyzer {

constexpr double kUsualThreshold = 0.05;

// Reads "5%", "10ms", "100ns" or "1s".
absl::StatusOr<v1::Threshold> ParseThreshold(absl::string_view text);

// Checks the options and fills in their defaults.
absl::StatusOr<v1::MatrixOptions> CompleteOptions(v1::MatrixOptions options);

}  // namespace perflab::analyzer
