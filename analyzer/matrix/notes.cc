#include "analyzer/matrix/notes.h"

#include <algorithm>
#include <array>
#include <map>
#include <set>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "analyzer/matrix/verdict.h"
#include "analyzer/statistics/descriptive.h"
#include "common/text/escape.h"
#include "model/instruction_counts.h"

namespace perflab::analyzer {
namespace {

void NoteWeakBases(v1::Matrix& matrix) {
  std::set<v1::Basis> bases;
  bool few_rounds = false;
  bool disturbed = false;
  for (const v1::Row& row : matrix.rows()) {
    for (const v1::Cell& cell : row.cells()) {
      if (!row.main() || cell.status() != v1::STATUS_OK || cell.exact() || cell.identical())
        continue;
      bases.insert(cell.basis());
      disturbed = disturbed || cell.disturbed() > 0;
      few_rounds = few_rounds || (cell.basis() == v1::BASIS_ROUNDS &&
                                  cell.base_count() < kFewestRounds && !cell.has_ratio_low());
    }
  }
  const bool unpaired = bases.size() > bases.count(v1::BASIS_ROUNDS);
  if (unpaired && !matrix.project().empty() && !matrix.options().results_comparer()) {
    matrix.add_notes(
        "Where the basis is not rounds there was no paired run, so a machine's drift may "
        "pass for a change; `perflab run --base --diff` measures back to back.");
  }
  const bool compared = std::ranges::any_of(matrix.rows(), [](const v1::Row& row) {
    return std::ranges::count(row.cells(), v1::STATUS_OK, &v1::Cell::status) > 0;
  });
  if (!compared)
    matrix.add_notes("No benchmark has results on both sides, so nothing was compared.");
  if (few_rounds)
    matrix.add_notes("Under 6 rounds nothing is conclusive; run again with more --rounds.");
  if (disturbed) {
    matrix.add_notes(
        "Disturbed launches ran on a busy or throttled machine; `perflab-agent doctor` there says "
        "what to change.");
  }
  if (matrix.options().results_comparer() && bases.contains(v1::BASIS_SUMMARY))
    matrix.add_notes("A summary has no raw values to test, so it gives a ratio and Unknown.");
  if (matrix.options().results_comparer() && bases.contains(v1::BASIS_SAMPLES)) {
    matrix.add_notes(
        "Verdicts on samples overstate certainty, because a launch's samples share one "
        "moment and memory layout; five launches a side are firmer.");
  }
}

void NoteLaunchSpreads(v1::Matrix& matrix) {
  std::map<v1::SpreadSource, std::vector<double>> spreads;
  bool any_open = false;
  for (const v1::Row& row : matrix.rows()) {
    for (const v1::Cell& cell : row.cells()) {
      if (!row.main() || cell.spread_source() == v1::SPREAD_SOURCE_UNSPECIFIED) continue;
      spreads[cell.spread_source()].push_back(cell.launch_spread());
      any_open = any_open || (cell.inconclusive() && cell.verdict() == v1::VERDICT_SAME);
    }
  }
  if (spreads.empty()) return;
  constexpr std::array kSources = {"", "from each benchmark's history",
                                   "from how the other benchmarks moved", "from --launch-spread"};
  std::vector<std::string> parts;
  parts.reserve(spreads.size());
  for (const auto& [source, own] : spreads)
    parts.push_back(
        absl::StrFormat("%.1f%% %s", 100 * statistics::Median(own), kSources.at(source)));
  matrix.add_notes(absl::StrCat(
      "With under five launches a side, intervals allow for a spread between launches: about ",
      absl::StrJoin(parts, ", and "), ".",
      any_open ? " To settle what is inconclusive, give five launches a side, each a file in a "
                 "folder, or measure with `perflab run`."
               : ""));
}

void NoteUnknownDirections(v1::Matrix& matrix) {
  constexpr size_t kMostNamed = 8;
  std::set<std::string> metrics;
  for (const v1::Row& row : matrix.rows()) {
    if (row.subject().direction() != v1::DIRECTION_UNSPECIFIED || metrics.size() == kMostNamed)
      continue;
    if (std::ranges::any_of(row.cells(), [&](const v1::Cell& cell) {
          return MediansDiffer(row.subject(), cell, matrix.options());
        }))
      metrics.insert(text::Quoted(row.subject().metric()));
  }
  if (metrics.empty()) return;
  matrix.add_notes(absl::StrCat("Changed, but not judged, since nothing says which way is better: ",
                                absl::StrJoin(metrics, ", "),
                                ". Say it with --higher-is-better or --lower-is-better."));
}

void NoteRechecks(v1::Matrix& matrix) {
  int checked = 0;
  int held = 0;
  for (const v1::Row& row : matrix.rows()) {
    for (const v1::Cell& cell : row.cells()) {
      checked += cell.rechecked() ? 1 : 0;
      held += cell.rechecked() && cell.verdict() == v1::VERDICT_SLOWER ? 1 : 0;
    }
  }
  if (checked == 0) return;
  matrix.add_notes(absl::StrCat("Whatever came out worse was measured again, and shows those ",
                                "fresh rounds alone: ", held, " of ", checked, " held."));
}

void NoteMethods(v1::Matrix& matrix) {
  bool at_once = false;
  bool identical = false;
  for (const v1::Row& row : matrix.rows()) {
    for (const v1::Cell& cell : row.cells()) {
      at_once = at_once || cell.method().at_once();
      identical = identical || cell.identical();
    }
  }
  if (at_once) {
    matrix.add_notes(
        "At once: both sides shared one core and are judged by CPU time, which was steadier here. "
        "--back-to-back turns that off.");
  }
  if (identical) {
    matrix.add_notes(
        "Identical: nothing that a launch can read differs between the sides, so nothing was "
        "measured. --rounds measures all the same.");
  }
}

// Only verdicts that are firm can disagree.
void NoteDisagreements(v1::Matrix& matrix) {
  constexpr size_t kMostNamed = 5;
  std::map<std::pair<absl::string_view, uint32_t>, double> counts;
  const auto is_firm = [](const v1::Cell& cell) {
    return cell.status() == v1::STATUS_OK && !cell.inconclusive() && cell.has_ratio();
  };
  for (const v1::Row& row : matrix.rows()) {
    if (!model::IsInstructionCount(row.subject())) continue;
    for (const v1::Cell& cell : row.cells()) {
      if (is_firm(cell)) counts[{row.subject().benchmark(), cell.platform()}] = cell.ratio();
    }
  }
  if (counts.empty()) return;
  std::vector<std::string> named;
  for (const v1::Row& row : matrix.rows()) {
    if (row.subject().metric() != formats::kTime) continue;
    for (const v1::Cell& time : row.cells()) {
      const auto count = counts.find({row.subject().benchmark(), time.platform()});
      if (count == counts.end() || !is_firm(time) || named.size() > kMostNamed ||
          !TimeAndCountDisagree(time, count->second))
        continue;
      named.push_back(absl::StrFormat("%s on %s (time %+.1f%%, instructions %+.1f%%)",
                                      text::Printable(row.subject().benchmark()),
                                      matrix.platforms(static_cast<int>(time.platform())).machine(),
                                      100 * (1 / time.ratio() - 1), 100 * (1 / count->second - 1)));
    }
  }
  if (named.size() > kMostNamed) named.back() = "and more";
  if (named.empty()) return;
  matrix.add_notes(absl::StrCat("Time and instructions disagree: ", absl::StrJoin(named, "; "),
                                ". `perflab explain` says why."));
}

}  // namespace

void AddJudgingNotes(v1::Matrix& matrix) {
  if (matrix.has_base()) NoteWeakBases(matrix);
  NoteLaunchSpreads(matrix);
  NoteUnknownDirections(matrix);
  NoteRechecks(matrix);
  NoteMethods(matrix);
  NoteDisagreements(matrix);
}

}  // namespace perflab::analyzer
