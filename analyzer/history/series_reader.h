// Reads the part of a branch's history that some work needs, and no more.
#pragma once

#include <functional>
#include <set>

#include "absl/status/statusor.h"
#include "analyzer/history/branch_history.h"

namespace perflab::analyzer {

// perflab.v1.SeriesStore, with its streams merged.
class PointSource {
 public:
  using Receive = std::function<void(const v1::ReadPointsResponse&)>;

  virtual ~PointSource() = default;

  virtual absl::StatusOr<v1::SeriesList> ListSeries(const std::string& project) const = 0;
  // Newest first.
  virtual absl::StatusOr<std::vector<v1::Revision>> ListMeasured(
      const std::string& project, const std::string& branch) const = 0;
  virtual absl::Status ReadPoints(const v1::ReadPointsRequest& request,
                                  const Receive& receive) const = 0;
};

constexpr uint32_t kLongestGap = 300;

// Refers to its source and its list.
class SeriesReader {
 public:
  static absl::StatusOr<SeriesReader> Open(const PointSource& source, const v1::SeriesList& list,
                                           const v1::ProjectConfig& config,
                                           const std::string& branch);

  const Timeline& timeline() const { return *timeline_; }

  // From now on it reads only these subjects, as the settings name them, on these platforms and on
  // others of the same machines. Gives how many series those platforms have of them.
  size_t Select(const std::function<bool(const v1::Subject&)>& has_subject,
                const std::function<bool(const v1::PlatformSeries&)>& has_platform);

  // From now on it reads past any gap. Otherwise a limit on points also ends a series where its
  // platform has left it out of kLongestGap revisions in a row.
  void ReadPastGaps() { selection_.clear_longest_gap(); }

  // The last `points` of each series, or all if that is 0. With a stride, it reads only every so
  // many revisions, from the newest.
  absl::StatusOr<BranchHistory> ReadLast(uint32_t points, uint32_t stride = 1) const;

  // Each series' points within the span, with up to `before` and `after` more around it.
  absl::StatusOr<BranchHistory> ReadAround(RevisionSpan span, uint32_t before,
                                           uint32_t after) const;

  // Makes `history`, which ReadLast(points) gave, what it would give now. Only the revisions that
  // are new, or are among `changed`, may have other points.
  absl::Status Update(const std::set<std::string>& changed, uint32_t points,
                      BranchHistory& history) const;

 private:
  SeriesReader(const PointSource& source, const v1::SeriesList& list,
               const v1::ProjectConfig& config, std::shared_ptr<const Timeline> timeline)
      : source_(&source),
        list_(&list),
        settings_(config.settings()),
        timeline_(std::move(timeline)) {
    selection_.set_project(config.project());
    selection_.set_longest_gap(kLongestGap);
  }

  // Of the positions before `end`.
  absl::StatusOr<BranchHistory> LastBefore(size_t end, uint32_t points, uint32_t stride) const;
  absl::Status Read(std::span<const uint32_t> positions, uint32_t most,
                    const PointSource::Receive& receive) const;

  const PointSource* source_;
  const v1::SeriesList* list_;
  v1::Settings settings_;
  std::shared_ptr<const Timeline> timeline_;
  v1::ReadPointsRequest selection_;
  bool selects_nothing_ = false;
};

// Whether both settings put every result in the same series.
bool NameSeriesAlike(const v1::Settings& one, const v1::Settings& other);

}  // namespace perflab::analyzer
