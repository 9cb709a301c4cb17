#pragma once

#include <span>
#include <string>
#include "absl/strings/string_view.h"
#include "perflab/v1/investigation.pb.h"
#include "perflab/v1/matrix.pb.h"

namespace perflab::analyzer {

// One HTML file that shows the matrices and fetches nothing. Where scripts are blocked, as in some
// CI systems' viewers, it shows the worst benchmarks as tables. Each of `listed` is its matrix
// with only the rows to show; totals are of all.
std::string StandalonePage(std::span<const v1::Matrix> matrices,
                           std::span<const v1::Matrix> listed);

// The same for what an investigation has found, with its flame graphs.
std::string StandalonePage(const v1::Investigation& investigation);

// The same for a release report, whose `body` is HTML and has its title.
std::string StandaloneRelease(const std::string& title, const std::string& body);

// What lets a script or a style that is in the page itself pass a content security policy.
std::string PolicyHash(absl::string_view inline_text);

}  // namespace perflab::analyzer
