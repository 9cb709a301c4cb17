#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "absl/time/time.h"
#include "agent/machine/platform.h"
#include "agent/worker/reporter.h"
#include "agent/workspaces/build_cache.h"
#include "agent/workspaces/builder.h"
#include "perflab/v1/agent.pb.h"

namespace perflab::agent {

// Saves a commit's archive as the file `to`. While the controller is away it tries again, until
// `give_up` returns true.
using DownloadSource = std::function<absl::Status(const v1::FetchSourceRequest& request,
                                                  const std::filesystem::path& to,
                                                  const std::function<bool()>& give_up)>;

struct WorkerOptions {
  std::filesystem::path data;
  std::filesystem::path builds;
  CacheLimits cache;
  std::vector<int> cpus;  // For launches. Empty for any.
  absl::Duration longest_idle = absl::InfiniteDuration();
  std::optional<JobUser> user;
  DownloadSource download;
  std::string controller_host;
  ReporterOptions reporting;
};

// Downloads sources under one lease. `download` must outlive the result.
inline FetchSource FetcherFor(const DownloadSource& download, const v1::Lease& lease,
                              std::function<bool()> give_up) {
  return [&download, lease, give_up = std::move(give_up)](const std::string& commit, bool git,
                                                          const std::filesystem::path& to) {
    v1::FetchSourceRequest request;
    *request.mutable_lease() = lease;
    request.set_commit(commit);
    request.set_git(git);
    return download(request, to, give_up);
  };
}

}  // namespace perflab::agent
