// The rules of one suite.
#pragma once

#include <string>

#include "absl/status/status.h"
#include "perflab/v1/lab.pb.h"

namespace perflab::config {

absl::Status CheckSuite(const v1::Suite& suite);

// For the keys that a configuration has too.
absl::Status CheckEnvironment(const google::protobuf::Map<std::string, std::string>& env);

// Refuses a runtime that no BenchmarkDotNet suite uses, or every runtime would seem equally fast.
absl::Status CheckRuntime(const std::string& runtime, bool is_used);

bool IsBenchmarkDotNet(const v1::Suite& suite);

}  // namespace perflab::config
