#include "cli/display/matrix_output.h"

#include <algorithm>
#include <array>
#include <iostream>
#include <set>
#include <sstream>

#include "absl/strings/match.h"
#include "absl/strings/str_join.h"
#include "analyzer/html/standalone_page.h"
#include "analyzer/matrix/gate.h"
#include "analyzer/matrix/options.h"
#include "analyzer/release/phrases.h"
#include "analyzer/release/render.h"
#include "analyzer/report/cell_records.h"
#include "analyzer/report/joined_table.h"
#include "analyzer/report/top_benchmarks.h"
#include "analyzer/report/totals.h"
#include "common/system/files.h"
#include "config/settings.h"
#include "model/run_queries.h"

namespace perflab::cli {
namespace {

// Those that belong above the table, or the others.
std::vector<std::string> DistinctNotes(std::span<const v1::Matrix> matrices, bool leading) {
  std::vector<std::string> notes;
  std::set<std::string> seen;
  for (const v1::Matrix& matrix : matrices) {
    for (int at = 0; at < matrix.notes_size(); ++at) {
      if (std::cmp_less(at, matrix.leading_notes()) != leading) continue;
      const std::string note =
          leading && matrices.size() > 1
              ? absl::StrCat(model::ShortName(matrix.diff()), ": ", matrix.notes(at))
              : matrix.notes(at);
      if (seen.insert(note).second) notes.push_back(note);
    }
  }
  return notes;
}

int ExitStatusOf(analyzer::GateResult result) {
  switch (result) {
    case analyzer::GateResult::kPassed:
      return kExitDone;
    case analyzer::GateResult::kRegressed:
      return kExitRegression;
    case analyzer::GateResult::kNothingCompared:
      return kExitBadInput;
    case analyzer::GateResult::kDiffFailed:
      break;
  }
  return kExitLabFailure;
}

}  // namespace

bool HasAnyRow(std::span<const v1::Matrix> matrices) {
  return std::ranges::any_of(matrices, [](const v1::Matrix& one) { return !one.rows().empty(); });
}

Flags MatrixOutput::flags() {
  return Flags{{"-t,--threshold", "SIZE", kThresholdHelp, &threshold_},
               {"-n,--noise", "SIZE", "A smaller change in a time is Noise", &noise_},
               {"--metric", "GLOB", "Show these metrics: time, allocated; may be repeated",
                &metrics_},
               {"--top", "N", "Show only the N worst benchmarks (and N best, on one platform)",
                &top_},
               {"--stats", "", "Add totals by architecture, OS and namespace", &stats_},
               {"--ratio-only", "", "Leave the base and diff values out of tables",
                &tables_.ratio_only},
               {"--full-id", "", "Never shorten a benchmark's name", &tables_.full_names},
               {"--join", "", "Show the joined table of means, as for three or more arms", &join_},
               {"--histograms", "", "Draw each side's samples", &tables_.histograms},
               {"--compat", "TOOL", "Judge as another tool does: results-comparer", &compat_},
               {"--csv", "FILE", "Also write every cell to a CSV file", &csv_file_},
               {"--fail-on-regression", "",
                "Exit with 1 if anything is Slower or Larger, 2 if nothing was compared, 3 if the "
                "diff failed",
                &fail_on_regression_},
               {"--fail-on-inconclusive", "",
                "The same, and with 1 for an inconclusive slowdown too", &fail_on_inconclusive_},
               {"--launch-spread", "SHARE",
                "How far launches lie apart, where nothing else shows it", &launch_spread_}} +
         directions_.flags() + format_.flags("html, ");
}

Flags MatrixOutput::filter_flags() {
  return {{"-f,--filter", "GLOB...", "Only these benchmarks", &filters_},
          {"--on", "SELECTOR", "Only these machines: arch=arm64,os=linux", &selector_},
          {"--machine", "GLOB", "Only machines of this name; may be repeated", &machines_}};
}

Flags MatrixOutput::report_flags() {
  return {{"--report", "", "Write a release report: one page to send, and the details after it",
           &report_}};
}

absl::Status MatrixOutput::Prepare() {
  if (report_) RETURN_IF_ERROR(CheckForReport());
  ASSIGN_OR_RETURN(destination_, format_.DestinationAllowingHtml());
  ASSIGN_OR_RETURN(*options_.mutable_threshold(),
                   WithContext("--threshold", config::ParseThresholdOrDefault(threshold_)));
  ASSIGN_OR_RETURN(*options_.mutable_noise(),
                   WithContext("--noise", config::ParseThreshold(noise_)));
  const absl::StatusOr<v1::Threshold> spread = config::ParseThreshold(launch_spread_);
  if (!spread.ok() || !spread->has_relative())
    return BadInput("--launch-spread: ", text::Quoted(launch_spread_),
                    " is not a share such as 10%");
  options_.set_launch_spread(spread->relative());
  ASSIGN_OR_RETURN(*options_.mutable_rules(), directions_.Rules());
  if (!compat_.empty() && !absl::EqualsIgnoreCase(compat_, "results-comparer")) {
    return BadInput("unknown --compat ", text::Quoted(compat_), "; write results-comparer");
  }
  if (csv_file_ == "-")
    return BadInput("--csv takes a file; for standard output, use --format csv");
  // Now, so that a long run is not wasted.
  if (!csv_file_.empty()) RETURN_IF_ERROR(WithContext("--csv", system::CheckWritable(csv_file_)));
  options_.set_results_comparer(!compat_.empty());
  options_.set_modality(true);
  options_.mutable_filters()->Assign(filters_.begin(), filters_.end());
  options_.mutable_metrics()->Assign(metrics_.begin(), metrics_.end());
  options_.set_selector(selector_);
  if (!machines_.empty()) {
    absl::StrAppend(options_.mutable_selector(), selector_.empty() ? "" : ",",
                    "name=", absl::StrJoin(machines_, "|"));
  }
  ASSIGN_OR_RETURN(options_, analyzer::CompleteOptions(options_));
  return absl::OkStatus();
}

v1::MatrixOptions MatrixOutput::OptionsFor(size_t arms) const {
  v1::MatrixOptions options = options_;
  options.set_distributions(!report_ &&
                            (arms != 2 || join_ || tables_.histograms || format_.IsHtml()));
  return options;
}

absl::Status MatrixOutput::NoResultsError() const {
  std::vector<std::string> given;
  given.reserve(filters_.size());
  for (const std::string& glob : filters_) given.push_back("--filter " + text::Quoted(glob));
  for (const std::string& glob : metrics_) given.push_back("--metric " + text::Quoted(glob));
  for (const std::string& glob : machines_) given.push_back("--machine " + text::Quoted(glob));
  if (!selector_.empty()) given.push_back("--on " + text::Quoted(selector_));
  if (given.empty()) {
    return NotFound("there are no results to show; measure some with `perflab run`, or store ",
                    "them with `perflab import`");
  }
  return NothingMatches(absl::StrJoin(given, " and "));
}

v1::Matrix MatrixOutput::KeepTop(v1::Matrix matrix) const {
  if (top_ == 0) return matrix;
  const bool both_ends = matrix.project().empty() && matrix.platforms_size() == 1;
  if (both_ends) return analyzer::LargestChanges(std::move(matrix), top_);
  return analyzer::WorstBenchmarks(std::move(matrix), top_);
}

output::Page MatrixOutput::NewPage() const {
  return destination_.for_people() && !format_.IsHtml()
             ? destination_.NewPage()
             : output::Page(std::cerr, output::Style::kPlain);
}

void MatrixOutput::Print(const std::vector<v1::Matrix>& matrices, bool joined) const {
  // Totals are of everything, whatever --top leaves out.
  std::vector<v1::Matrix> cut;
  if (top_ > 0)
    std::ranges::transform(matrices, std::back_inserter(cut),
                           std::bind_front(&MatrixOutput::KeepTop, this));
  const std::vector<v1::Matrix>& shown = top_ > 0 ? cut : matrices;

  if (format_.IsHtml()) {
    *destination_.out << analyzer::StandalonePage(matrices, shown);
    return;
  }
  output::Page page = NewPage();
  if (destination_.for_people() && !joined && shown.front().has_base())
    analyzer::WriteLegend(shown.front(), page);
  for (const std::string& note : DistinctNotes(matrices, /*leading=*/true)) page.Paragraph(note);
  if (!destination_.for_people()) {
    analyzer::WriteRecords(shown, joined, destination_);
  } else if (joined) {
    analyzer::WriteJoinedTables(shown, tables_.histograms, page);
  } else {
    analyzer::WriteCellTables(shown.front(), tables_, page);
  }
  for (const v1::Matrix& matrix : matrices) {
    if (!matrix.has_base()) continue;
    if (stats_ && joined) analyzer::WriteLegend(matrix, page);
    if (stats_ || (destination_.for_people() && !joined)) analyzer::WriteSummary(matrix, page);
    if (stats_) analyzer::WriteBreakdown(matrix, page);
  }
  for (const std::string& note : DistinctNotes(matrices, /*leading=*/false)) page.Paragraph(note);
}

absl::Status MatrixOutput::CheckRows(std::span<const v1::Matrix> matrices) const {
  if (!HasAnyRow(matrices)) return NoResultsError();
  std::set<std::string> metrics;
  for (const v1::Matrix& matrix : matrices) {
    for (const v1::Row& row : matrix.rows()) metrics.insert(row.subject().metric());
  }
  if (metrics_.empty()) directions_.WarnOfUnused(metrics);
  return absl::OkStatus();
}

absl::Status MatrixOutput::WriteCsvFile(
    const std::function<void(output::Destination)>& write) const {
  if (csv_file_.empty()) return absl::OkStatus();
  std::ostringstream csv;
  write({.out = &csv, .format = output::Format::kCsv});
  std::cout.flush();
  return WithContext("--csv", system::WriteUsersFile(csv_file_, csv.str()));
}

absl::Status MatrixOutput::Show(const std::vector<v1::Matrix>& matrices) const {
  RETURN_IF_ERROR(CheckRows(matrices));
  const bool joined = matrices.front().has_base() && (join_ || matrices.size() > 1);
  Print(matrices, joined);
  return WriteCsvFile(
      [&](output::Destination csv) { analyzer::WriteRecords(matrices, joined, csv); });
}

absl::Status MatrixOutput::CheckForReport() const {
  for (const auto& [given, flag] : {std::pair(top_ > 0, "--top"),
                                    {stats_, "--stats"},
                                    {join_, "--join"},
                                    {tables_.histograms, "--histograms"}}) {
    if (given)
      return BadInput(
          flag, " does not apply to --report, which has its own tables; leave out one of the two");
  }
  return absl::OkStatus();
}

absl::Status MatrixOutput::ShowReport(const v1::Matrix& matrix,
                                      analyzer::release::AlertsAndNotes from_lab) const {
  namespace release = analyzer::release;
  RETURN_IF_ERROR(CheckRows({&matrix, 1}));
  const release::Report report = release::BuildReport(matrix, std::move(from_lab));
  if (format_.IsHtml()) {
    *destination_.out << analyzer::StandaloneRelease(
        release::TitleOf(report), release::RenderText(report, tables_, output::Style::kHtml));
  } else if (destination_.for_people()) {
    *destination_.out << release::RenderText(report, tables_, NewPage().style());
  } else {
    release::WriteRecords(report, destination_);
    NewPage().List(report.notes);
  }
  return WriteCsvFile([&](output::Destination csv) { release::WriteRecords(report, csv); });
}

int MatrixOutput::ExitStatus(const std::vector<v1::Matrix>& matrices, Failures failures) const {
  if (!is_gate()) return failures == Failures::kTooMany ? kExitLabFailure : kExitDone;
  const analyzer::GateCounts counts = analyzer::CountForGate(matrices);

  const analyzer::GateResult result =
      analyzer::GateResultOf(counts, {.fail_on_inconclusive = fail_on_inconclusive_,
                                      .failures_allowed = failures == Failures::kAllowed});
  const int status = failures == Failures::kTooMany ? kExitLabFailure : ExitStatusOf(result);
  std::string line = absl::StrCat(status == kExitDone ? "Gate passed: " : "Gate failed: ",
                                  failures == Failures::kTooMany && counts.failed == 0
                                      ? "the lab could not measure everything; "
                                      : "",
                                  analyzer::GateSummary(counts), ".");
  if (status == kExitDone && counts.inconclusive_worse > 0)
    line += " --fail-on-inconclusive would fail it.";
  std::cout.flush();
  if (destination_.for_people() && !format_.IsHtml()) *destination_.out << '\n';
  NewPage().Paragraph(line);
  return status;
}

}  // namespace perflab::cli
