// What an alert's report is made from.
#pragma once

#include <functional>
#include <set>
#include <string>
#include <vector>

#include "analyzer/history/series_reader.h"
#include "analyzer/report/public_site.h"
#include "perflab/v1/investigation.pb.h"
#include "perflab/v1/tracking.pb.h"

namespace perflab::analyzer {

struct AlertReportSources {
  const v1::Alert& alert;
  const v1::Tracked& tracked;
  const BranchHistory& results;  // Those that SeriesForReport reads.
  const v1::Commits& suspects;
  const v1::Investigation& investigation = v1::Investigation::default_instance();
  PublicSite web;
};

// The sources, with what several parts of the report derive from them. They must outlive it.
struct AlertContext : AlertReportSources {
  explicit AlertContext(const AlertReportSources& sources);

  const v1::Finding& finding() const { return alert.finding(); }
  const v1::Range& range() const { return finding().range(); }
  const v1::Settings& settings() const { return tracked.config().settings(); }

  // "Regression" or "Improvement".
  std::string KindText() const;

  // Empty if `repository_url` is.
  std::string RepositoryLink(const std::string& path) const;

  // The values that `property` has on the platforms that moved, less the empty one.
  std::set<std::string> DistinctOverPlatforms(
      const std::function<std::string(const v1::Platform&)>& property) const;

  // Null if the project no longer has the alert's branch.
  const v1::Branch* Branch() const;
  std::string BranchName() const;

  // On the code host. Empty if there is none, or if the revisions are not commits.
  std::string repository_url;
  // One for each benchmark and metric, the largest first.
  std::vector<const v1::Movement*> largest_movements;
  // Those that moved, as indexes into the platforms of `results`.
  std::set<uint32_t> platforms;
};

}  // namespace perflab::analyzer
