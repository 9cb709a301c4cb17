// Some of a branch's history in memory: one value for each series and revision. No I/O.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "perflab/v1/matrix.pb.h"
#include "perflab/v1/series.pb.h"

namespace perflab::analyzer {

struct Point {
  bool operator==(const Point&) const = default;

  double value = 0;
  uint32_t revision = 0;  // Its position on the timeline.
  uint32_t circumstances : 20 = 0;
  uint32_t spread : 12 = 0;  // As in v1::Points.
};

// Positions on a timeline, both included.
struct RevisionSpan {
  bool operator==(const RevisionSpan&) const = default;
  bool Overlaps(const RevisionSpan& other) const {
    return first <= other.last && other.first <= last;
  }

  uint32_t first = 0;
  uint32_t last = 0;
};

// The measured revisions of a branch.
struct Timeline {
  static Timeline Of(std::vector<v1::Revision> newest_first);

  std::optional<uint32_t> PositionOf(const std::string& id) const;

  std::vector<v1::Revision> revisions;  // Oldest first.
  absl::flat_hash_map<std::string, uint32_t> positions;
};

// A subject under the name, and with the direction, that these settings give it. It has no id.
v1::Subject ConfiguredSubject(const v1::Settings& settings, v1::Subject subject);

class BranchHistory {
 public:
  struct Series {
    uint32_t subject = 0;
    uint32_t platform = 0;
    std::vector<Point> points;  // Oldest first.
    uint64_t version = 0;       // Changes with the points. No two histories share one.
  };

  explicit BranchHistory(v1::Settings settings = {},
                         std::shared_ptr<const Timeline> timeline = std::make_shared<Timeline>())
      : settings_(std::move(settings)), timeline_(std::move(timeline)) {}

  // Points of series that have not been registered are passed over.
  void RegisterSeries(const v1::SeriesList& list);

  // Moves to a timeline that has gained revisions. False, and nothing is done, if it differs
  // otherwise.
  bool ExtendTimeline(std::shared_ptr<const Timeline> timeline);

  // A quick way to fill an empty history: a whole stream, newest first, with about `expected`
  // points a series, and then EndFilling.
  void Fill(const v1::ReadPointsResponse& response, size_t expected);
  void EndFilling();

  // Its points replace any earlier ones.
  void Add(const v1::ReadPointsResponse& response);

  // Drops all but the last `points` of each series.
  void KeepLast(size_t points);

  const v1::Settings& settings() const { return settings_; }
  const Timeline& timeline() const { return *timeline_; }
  const std::vector<Series>& series() const { return series_; }
  const std::vector<v1::Platform>& platforms() const { return platforms_; }
  const v1::Subject& SubjectOf(uint32_t series) const { return subjects_[series_[series].subject]; }
  const v1::Platform& PlatformOf(uint32_t series) const {
    return platforms_[series_[series].platform];
  }
  std::span<const Point> PointsOf(uint32_t series) const { return series_[series].points; }

  // The series of the same subject on every platform.
  const std::vector<uint32_t>& SiblingsOf(uint32_t series) const {
    return series_by_subject_[series_[series].subject];
  }

  // The positions at which the platform has been given points, in order.
  const std::vector<uint32_t>& ReportsOf(uint32_t platform) const { return reports_[platform]; }

  std::optional<uint32_t> Find(const v1::Subject& subject, const std::string& machine,
                               const std::string& configuration) const;

  // What changed in the machine, the suite or the method between two points. Empty if nothing did.
  std::string Annotation(const Point& earlier, const Point& later) const;
  bool IsImported(const Point& point) const {
    return circumstances_[point.circumstances].imported();
  }

 private:
  static constexpr uint32_t kNone = UINT32_MAX;

  // Calls `take(series, point)` for each point.
  template <typename Take>
  void Unpack(const v1::ReadPointsResponse& response, const Take& take);
  Series& SeriesFor(uint32_t subject, uint32_t platform);
  std::string KeyOf(const v1::Subject& subject) const;

  v1::Settings settings_;
  std::shared_ptr<const Timeline> timeline_;
  std::vector<v1::Subject> subjects_;
  std::vector<v1::Platform> platforms_;
  std::vector<Series> series_;
  std::vector<v1::Circumstances> circumstances_;
  std::vector<std::vector<uint32_t>> series_by_subject_;
  std::vector<std::vector<uint32_t>> series_by_platform_;  // Then by subject, or kNone.
  std::vector<std::vector<uint32_t>> reports_;             // By platform.
  std::vector<uint32_t> subject_by_id_;                    // Or kNone.
  absl::flat_hash_map<std::string, uint32_t> subject_indexes_;
  absl::flat_hash_map<uint64_t, uint32_t> circumstances_by_digest_;
  absl::flat_hash_map<std::pair<std::string, std::string>, uint32_t> platform_by_name_;
  absl::flat_hash_map<std::pair<uint64_t, std::string>, uint32_t> platform_by_id_;
};

std::vector<double> ValuesOf(std::span<const Point> points);

}  // namespace perflab::analyzer
