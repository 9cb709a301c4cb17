// The rules of a project's configuration. The client checks them to name the line at fault, and
// the controller because it cannot trust the client.
#pragma once

#include "absl/status/status.h"
#include "absl/strings/string_view.h"
#include "perflab/v1/lab.pb.h"

namespace perflab::config {

// The format of a suite whose `run` command the agent times itself.
constexpr absl::string_view kCommandFormat = "command";
// The configuration of a project that declares none.
constexpr absl::string_view kDefaultConfiguration = "default";
// The key of a command for operating systems without one of their own.
constexpr absl::string_view kAnyOs = "default";

// Names of projects, machines, suites, configurations and labels are 1 to 128 bytes of printable
// text. `what` is which of them this is.
absl::Status CheckName(absl::string_view what, absl::string_view name);

absl::Status CheckConfiguration(const v1::Configuration& configuration);

// Its name, settings, suites and configurations, and the rules that span them. A project that only
// imports needs no suite.
absl::Status CheckProject(const v1::ProjectConfig& config);

absl::Status RequireSuite(const v1::ProjectConfig& config);

// True if the suite can get a release that git does not know.
bool TakesReleaseLabels(const v1::Suite& suite);

}  // namespace perflab::config
