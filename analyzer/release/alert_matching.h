// Which alerts belong in a release report, and to which of its benchmarks.
#pragma once

#include <set>
#include <span>

#include "analyzer/release/release_report.h"

namespace perflab::analyzer::release {

// The revisions after a base, up to and including a diff.
struct RevisionsBetween {
  std::string base;
  std::set<std::string> ids;
};

// True if the change is surely among them, and was neither withdrawn nor mended there.
bool LiesBetween(const v1::Alert& alert, const RevisionsBetween& revisions);

// Gives each entry the alerts that saw it move on a platform where it went the same way.
void MatchAlerts(const v1::Matrix& matrix, std::span<const LinkedAlert> alerts,
                 std::vector<Entry>& entries);

// For each alert, a text that it shares with its duplicates and with those of the same culprit.
std::vector<std::string> CausesOf(std::span<const LinkedAlert> alerts);

}  // namespace perflab::analyzer::release
