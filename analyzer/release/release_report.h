// What a release report says, apart from how it is written. docs/design/releases.md gives the
// rules. No I/O.
#pragma once

#include <array>
#include <string>
#include <vector>

#include "analyzer/matrix/comparison.h"
#include "analyzer/report/totals.h"
#include "perflab/v1/alert.pb.h"

namespace perflab::analyzer::release {

// The most serious first.
enum class Section : uint8_t { kLosses, kMixed, kOnePlatform, kImprovements, kNoisy };

// In the order of the report.
constexpr std::array kSections = {Section::kLosses, Section::kImprovements, Section::kMixed,
                                  Section::kOnePlatform, Section::kNoisy};

inline bool IsUnsure(const v1::Cell& cell) {
  return cell.inconclusive() || cell.verdict() == v1::VERDICT_NOISE;
}

// How a row changed on one platform. A `log_ratio` under 0 is worse.
struct PlatformChange {
  const v1::Cell* cell = nullptr;
  double log_ratio = 0;
  // Slower or Faster, else Same. In the noisy section it is what the cell only seems to be.
  v1::Verdict verdict = v1::VERDICT_SAME;
};

// One benchmark's metric that changed, or might have.
struct Entry {
  // Slower if it is so anywhere.
  v1::Verdict verdict() const {
    return worse > 0 || better == 0 ? v1::VERDICT_SLOWER : v1::VERDICT_FASTER;
  }
  int Count(v1::Verdict verdict) const { return verdict == v1::VERDICT_SLOWER ? worse : better; }

  const v1::Row* row = nullptr;
  Section section = Section::kNoisy;
  std::vector<PlatformChange> changes;  // One for each platform that compared it, in their order.
  int worse = 0;
  int better = 0;
  std::vector<size_t> alerts;  // Indexes into the report's. The one that covers most comes first.
};

// Entries of one section that moved together.
struct Group {
  int number = 0;              // From 1, in the order of the report.
  std::vector<Entry> members;  // Ranked, and never none.
  std::vector<size_t> alerts;
};

// An alert between the two revisions. Its links are empty where the lab's pages are not known.
struct LinkedAlert {
  v1::Alert alert;
  std::string link;
  std::string culprit_subject;
  std::string culprit_link;
};

// What a lab knows beyond the matrix.
struct AlertsAndNotes {
  std::vector<LinkedAlert> alerts;
  std::vector<std::string> notes;
};

struct SideLabel {
  std::string name;         // For a title: "CPython 3.12.0".
  std::string description;  // All that the user and the results say of it.
};

// Each benchmark counts once, by the most serious section that any of its metrics is in.
struct Counts {
  int benchmarks = 0;
  std::array<int, kSections.size()> by_section = {};
  int same = 0;
  int not_compared = 0;
};

// The cells of one row that have one status other than OK.
struct UncomparedCells {
  const v1::Row* row = nullptr;
  v1::Status status = v1::STATUS_OK;
  std::vector<const v1::Cell*> cells;
};

// A platform on which nothing was compared.
struct MissingPlatform {
  uint32_t platform = 0;
  std::string reason;
};

// Refers to its matrix, which must outlive it.
struct Report {
  const std::vector<Group>& GroupsOf(Section section) const {
    return groups.at(static_cast<size_t>(section));
  }
  int BenchmarksIn(Section section) const {
    return counts.by_section.at(static_cast<size_t>(section));
  }
  // If so, a change on one platform only is not put in a section of its own.
  bool has_one_platform() const { return matrix->platforms_size() - std::ssize(missing) <= 1; }

  const v1::Matrix* matrix = nullptr;
  BySide<SideLabel> sides;
  std::vector<Totals> totals;  // By platform.
  Totals overall;
  std::vector<MissingPlatform> missing;
  Counts counts;
  std::array<std::vector<Group>, kSections.size()> groups;  // By section, and ranked.
  std::vector<UncomparedCells> uncompared;                  // Failures first.
  std::vector<LinkedAlert> alerts;
  std::vector<std::string> notes;
};

// `matrix` has a base.
Report BuildReport(const v1::Matrix& matrix, AlertsAndNotes from_lab = {});

}  // namespace perflab::analyzer::release
