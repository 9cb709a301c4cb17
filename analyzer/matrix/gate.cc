#include "analyzer/matrix/gate.h"

#include <ranges>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "analyzer/matrix/verdict.h"
#include "model/display_text.h"

namespace perflab::analyzer {
namespace {

// What GateCounts counts of one benchmark on one platform: each is 0 or 1.
struct GateMarks {
  int compared = 0;
  int slower = 0;
  int inconclusive_worse = 0;
  int failed = 0;
  int missing = 0;
  int undirected = 0;
};

void Mark(const v1::Matrix& matrix, const v1::Row& row, const v1::Cell& cell, GateMarks& marks,
          GateCounts& counts) {
  const v1::Subject& subject = row.subject();
  // In a lab, a later launch may have replaced one that failed.
  if (cell.diff_failed() && (cell.status() == v1::STATUS_FAILED || matrix.project().empty()))
    marks.failed = 1;
  if (row.main() && cell.has_base() && !cell.has_diff() && !cell.diff_failed()) marks.missing = 1;
  if (cell.status() != v1::STATUS_OK) return;
  const bool changed = cell.inconclusive() && MediansDiffer(subject, cell, matrix.options());
  if (subject.direction() == v1::DIRECTION_UNSPECIFIED) {
    if (changed) marks.undirected = 1;
    return;
  }
  marks.compared = 1;
  counts.only_sizes = counts.only_sizes && model::IsSize(subject);
  if (cell.verdict() == v1::VERDICT_SLOWER) {
    marks.slower = 1;
    counts.words_for_worse.insert(model::VerdictTextFor(subject, cell.verdict()));
  }
  if (changed && IsWorse(subject, cell.base(), cell.diff())) {
    marks.inconclusive_worse = 1;
    counts.any_inconclusive_size = counts.any_inconclusive_size || model::IsSize(subject);
  }
}

std::string WaysWorse(const GateCounts& counts) {
  if (counts.words_for_worse.empty()) return counts.only_sizes ? "larger" : "slower";
  return absl::StrJoin(counts.words_for_worse.rbegin(), counts.words_for_worse.rend(), " or ");
}

}  // namespace

GateCounts CountForGate(std::span<const v1::Matrix> matrices) {
  GateCounts counts;
  for (const v1::Matrix& matrix : matrices) {
    absl::flat_hash_map<absl::string_view, std::vector<GateMarks>> benchmarks;  // Then by platform.
    for (const v1::Row& row : matrix.rows()) {
      std::vector<GateMarks>& own = benchmarks[row.subject().benchmark()];
      for (const v1::Cell& cell : row.cells()) {
        own.resize(std::max<size_t>(own.size(), cell.platform() + 1));
        Mark(matrix, row, cell, own[cell.platform()], counts);
      }
    }
    const int compared_before = counts.compared;
    for (const GateMarks& marks : benchmarks | std::views::values | std::views::join) {
      counts.compared += matrix.has_base() ? marks.compared : 0;
      counts.slower += marks.slower;
      counts.inconclusive_worse += marks.slower == 0 ? marks.inconclusive_worse : 0;
      counts.failed += marks.failed;
      counts.missing += marks.missing;
      counts.undirected += marks.undirected;
    }
    counts.any_diff_uncompared = counts.any_diff_uncompared || counts.compared == compared_before;
  }
  return counts;
}

GateResult GateResultOf(const GateCounts& counts, GateRules rules) {
  if (counts.failed > 0 && !rules.failures_allowed) return GateResult::kDiffFailed;
  if (counts.any_diff_uncompared) return GateResult::kNothingCompared;
  return counts.slower > 0 || (rules.fail_on_inconclusive && counts.inconclusive_worse > 0)
             ? GateResult::kRegressed
             : GateResult::kPassed;
}

std::string GateSummary(const GateCounts& counts) {
  std::vector<std::string> parts;
  const auto add = [&](int count, absl::string_view what) {
    if (count > 0) parts.push_back(absl::StrCat(count, " ", what));
  };
  add(counts.failed, "failed on the diff side");
  if (counts.any_diff_uncompared)
    parts.emplace_back(counts.compared == 0 ? "nothing was compared"
                                            : "nothing was compared with one of the diffs");
  if (counts.compared > 0)
    parts.push_back(absl::StrCat(counts.slower, " of ", counts.compared, " ", WaysWorse(counts)));
  if (counts.any_inconclusive_size) {
    add(counts.inconclusive_worse, "perhaps worse, but inconclusive");
  } else {
    add(counts.inconclusive_worse,
        counts.inconclusive_worse == 1 ? "inconclusive slowdown" : "inconclusive slowdowns");
  }
  add(counts.missing, "not measured on the diff side");
  add(counts.undirected, "changed in a metric with no direction");
  return absl::StrJoin(parts, "; ");
}

}  // namespace perflab::analyzer
