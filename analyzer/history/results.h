// A project's history in memory: one value for each series and revision. No I/O.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "perflab/v1/controller.pb.h"
#include "perflab/v1/matrix.pb.h"

namespace perflab::analyzer {

struct Point {
  static constexpr double kSpreadUnit = 1e-3;

  bool operator==(const Point&) const = default;

  double value = 0;
  // In Results, an index of its own. Along a line, the revision's position.
  uint32_t revision = 0;
  uint32_t circumstances : 20 = 0;
  uint32_t spread : 12 = 0;  // As a share of the value, in kSpreadUnit.
};

// The measured revisions of a branch.
struct Line {
  std::optional<uint32_t> PositionOf(const std::string& id) const;

  std::vector<v1::Revision> revisions;  // Oldest first.
  absl::flat_hash_map<std::string, uint32_t> positions;
  std::vector<int> position_by_index;  // -1 for a revision that is not on it.
};

class Results {
 public:
  struct Series {
    uint32_t subject = 0;
    uint32_t platform = 0;
    std::vector<Point> points;  // By revision's index.
    uint64_t version = 0;       // Changes with the points. No two Results share one.
  };

  // Benchmarks are kept under the names, and with the directions, that these settings give them.
  explicit Results(v1::Settings settings = {}) : settings_(std::move(settings)) {}

  // Takes a ReadLaunches stream of whole revisions, whose points replace any earlier ones.
  void Read(v1::ReadLaunchesResponse response);
  void EndReading();

  const v1::Settings& settings() const { return settings_; }
  const std::vector<Series>& series() const { return series_; }
  const std::vector<v1::Platform>& platforms() const { return platforms_; }
  const v1::Subject& SubjectOf(uint32_t series) const { return subjects_[series_[series].subject]; }
  const v1::Platform& PlatformOf(uint32_t series) const {
    return platforms_[series_[series].platform];
  }
  // The series of the same subject on every platform.
  const std::vector<uint32_t>& SiblingsOf(uint32_t series) const {
    return series_by_subject_[series_[series].subject];
  }
  // Those that imports have named.
  const std::set<std::string>& branches() const { return branches_; }

  std::optional<uint32_t> Find(const v1::Subject& subject, const std::string& machine,
                               const std::string& configuration) const;

  // `newest_first` is as ListRevisions gives it.
  Line LineOf(std::span<const v1::Revision> newest_first) const;
  std::vector<Point> Along(const Line& line, uint32_t series) const;

  // What changed in the machine, the suite or the method between two points. Empty if nothing did.
  std::string Annotation(const Point& earlier, const Point& later) const;
  bool IsImported(const Point& point) const { return circumstances_[point.circumstances].imported; }

 private:
  struct Circumstances {
    v1::Facts facts;
    std::string suite_commit;
    bool imported = false;
    std::optional<v1::Method> method;  // Empty where none was stored.
  };

  void TakeRevision();
  uint32_t PlatformFor(const v1::Launch& launch);
  uint32_t CircumstancesFor(const v1::Launch& launch);
  uint32_t SeriesFor(uint32_t subject, uint32_t platform);
  std::string KeyOf(const v1::Subject& subject) const;

  v1::Settings settings_;
  std::vector<v1::Launch> pending_;  // Of one revision.
  std::vector<v1::Subject> subjects_;
  std::vector<v1::Platform> platforms_;
  std::vector<uint64_t> newest_launch_;  // By platform.
  std::vector<Series> series_;
  std::vector<Circumstances> circumstances_;
  std::vector<std::vector<uint32_t>> series_by_subject_;
  std::set<std::string> branches_;
  absl::flat_hash_map<std::string, uint32_t> revision_indexes_;
  absl::flat_hash_map<std::string, uint32_t> subject_indexes_;
  absl::flat_hash_map<uint32_t, uint32_t> subject_by_id_;
  absl::flat_hash_map<std::string, uint32_t> circumstances_indexes_;
  absl::flat_hash_map<std::pair<std::string, std::string>, uint32_t> platform_indexes_;
  absl::flat_hash_map<std::pair<uint32_t, uint32_t>, uint32_t> series_indexes_;
};

std::vector<double> ValuesOf(std::span<const Point> points);

}  // namespace perflab::analyzer
