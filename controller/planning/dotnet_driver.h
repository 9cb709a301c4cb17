// The steps that put a BenchmarkDotNet command under drivers/dotnet. No I/O.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "absl/strings/string_view.h"
#include "perflab/v1/agent.pb.h"

namespace perflab::controller::dotnet {

// Where the driver keeps runtimes and builds, in the workspace of the benchmarks.
constexpr const char* kStateFolder = "dotnet";

// The driver stands in for dotnet with a shell script.
bool HasDriverFor(absl::string_view os);

// Makes `step` unpack the driver, in a workspace of its own that every suite shares.
void SetToUnpackDriver(v1::Step& step);

// Puts the task's command under this command of the driver. `runtime` may be empty.
void RunUnderDriver(v1::Task& task, const std::string& runtime,
                    const std::vector<std::string>& words);

// Arguments that make `command` generate one project for all that these filters ask for.
std::vector<std::string> PrebuildArguments(absl::string_view command,
                                           std::span<const std::string> filters);

// Arguments that make `command` run all of its benchmarks, where no driver can answer a prompt.
std::vector<std::string> WholeSuiteArguments(absl::string_view command);

// Arguments that make `command` report allocation.
std::vector<std::string> MemoryArguments(absl::string_view command);

}  // namespace perflab::controller::dotnet
