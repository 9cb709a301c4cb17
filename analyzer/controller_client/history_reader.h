// Histories, trends and alerts' reports, from the points that the controller stores.
#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <shared_mutex>

#include "analyzer/controller_client/controller_client.h"
#include "analyzer/history/branch_history.h"
#include "analyzer/report/public_site.h"
#include "common/output/page.h"
#include "perflab/v1/analyzer.pb.h"

namespace perflab::analyzer {

// The last points of each series of one branch, which detection keeps up to date.
struct BranchWindows {
  // Detection holds it to change the rest, and anybody else shares it to read them.
  std::shared_mutex mutex;
  BranchHistory results;
  std::string mark;  // As in DetectionProgress. Empty until they have been read.
};

// Answers questions about histories by reading what each needs. Safe to share between threads.
class HistoryReader {
 public:
  HistoryReader(ControllerClient controller, PublicSite site)
      : controller_(std::move(controller)), site_(std::move(site)) {}

  const ControllerClient& controller() const { return controller_; }

  absl::StatusOr<v1::History> History(const v1::HistoryRequest& request) const;
  absl::StatusOr<v1::Catalog> Catalog(const v1::CatalogRequest& request) const;
  absl::StatusOr<v1::Trend> Trend(const std::string& project) const;
  absl::StatusOr<v1::AlertReport> Report(const v1::Alert& alert, output::Style style) const;

  // At least the last `points` of each series that passes the filters. Those at the revision
  // `ignored` may be out of date. They may be detection's own, which waits while they are held.
  absl::StatusOr<std::shared_ptr<const BranchHistory>> LatestPoints(
      const v1::ProjectConfig& config, const std::string& branch,
      std::span<const std::string> filters, const std::string& ignored, uint32_t points);

  // New windows, which LatestPoints reads for as long as the caller keeps them.
  std::shared_ptr<BranchWindows> NewWindows(const std::string& project, const std::string& branch);

 private:
  // Null unless detection has them, and they are up to date.
  absl::StatusOr<std::shared_ptr<const BranchHistory>> BorrowWindows(
      const v1::ProjectConfig& config, const std::string& branch, const std::string& ignored);

  const ControllerClient controller_;
  const PublicSite site_;
  std::mutex mutex_;
  // By project and branch.
  std::map<std::pair<std::string, std::string>, std::weak_ptr<BranchWindows>> windows_;
};

}  // namespace perflab::analyzer
