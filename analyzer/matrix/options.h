#pragma once

#include <string>

#include "absl/status/statusor.h"
#include "perflab/v1/matrix.pb.h"

namespace perflab::analyzer {

constexpr double kUsualLaunchSpread = 0.1;

// Checks the options and fills in their defaults.
absl::StatusOr<v1::MatrixOptions> CompleteOptions(v1::MatrixOptions options);

// The threshold and noise floor that hold for this benchmark.
v1::Rule RuleOf(const v1::MatrixOptions& options, const std::string& benchmark);

// The options that judge as these criteria do. They are not complete.
v1::MatrixOptions OptionsOf(const v1::Criteria& criteria);
v1::Criteria CriteriaOf(const v1::MatrixOptions& options);

}  // namespace perflab::analyzer
