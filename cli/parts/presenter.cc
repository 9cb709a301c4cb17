#include "cli/parts/presenter.h"

#include <algorithm>
#include <iostream>
#include <set>
#include <sstream>

#include "absl/strings/match.h"
#include "absl/strings/str_join.h"
#include "analyzer/matrix/options.h"
#include "analyzer/report/joined.h"
#include "analyzer/report/records.h"
#include "analyzer/report/top.h"
#include "analyzer/report/totals.h"
#include "analyzer/web/standalone.h"
#include "common/config/settings.h"
#include "common/system/files.h"

namespace perflab::cli {
namespace {

bool HasRegression(const v1::Matrix& matrix) {
  return std::ranges::any_of(matrix.rows(), [](const v1::Row& row) {
    return std::ranges::count(row.cells(), v1::VERDICT_SLOWER, &v1::Cell::verdict) > 0;
  });
}

std::vector<std::string> DistinctNotes(std::span<const v1::Matrix> matrices) {
  std::vector<std::string> notes;
  std::set<std::string> seen;
  for (const v1::Matrix& matrix : matrices) {
    for (const std::string& note : matrix.notes()) {
      if (seen.insert(note).second) notes.push_back(note);
    }
  }
  return notes;
}

}  // namespace

Flags Presenter::flags() {
  return Flags{{"-t,--threshold", "SIZE", "The smallest change worth reporting: 5%, 10ms",
                &threshold_},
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
               {"--fail-on-regression", "", "Exit with 1 if anything is Slower",
                &fail_on_regression_}} +
         format_.flags("html, ");
}

Flags Presenter::filter_flags() {
  return {{"-f,--filter", "GLOB...", "Only these benchmarks", &filters_},
          {"--on", "SELECTOR", "Only these machines: arch=arm64,os=linux", &selector_},
          {"--machine", "GLOB", "Only machines of this name; may be repeated", &machines_}};
}

absl::Status Presenter::Prepare() {
  ASSIGN_OR_RETURN(destination_, (format_.IsHtml() ? FormatFlag() : format_).Destination());
  ASSIGN_OR_RETURN(*options_.mutable_threshold(),
                   At("--threshold", config::ParseThreshold(threshold_)));
  ASSIGN_OR_RETURN(*options_.mutable_noise(), At("--noise", config::ParseThreshold(noise_)));
  if (!compat_.empty() && !absl::EqualsIgnoreCase(compat_, "results-comparer")) {
    return BadInput("unknown --compat ", text::Quoted(compat_), "; write results-comparer");
  }
  if (csv_file_ == "-")
    return BadInput("--csv takes a file; for standard output, use --format csv");
  // Now, so that a long run is not wasted.
  if (!csv_file_.empty()) RETURN_IF_ERROR(At("--csv", system::CheckWritable(csv_file_)));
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

v1::MatrixOptions Presenter::OptionsFor(size_t arms) const {
  v1::MatrixOptions options = options_;
  options.set_distributions(arms != 2 || join_ || tables_.histograms || format_.IsHtml());
  return options;
}

absl::Status Presenter::NothingToShow() const {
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

v1::Matrix Presenter::Top(v1::Matrix matrix) const {
  if (top_ == 0) return matrix;
  const bool both_ends = matrix.project().empty() && matrix.platforms_size() == 1;
  return (both_ends ? analyzer::LargestChanges : analyzer::WorstBenchmarks)(std::move(matrix),
                                                                            top_);
}

void Presenter::WriteCells(const v1::Matrix& matrix, output::Page& page) const {
  if (!matrix.has_base()) return analyzer::WriteValues(matrix, page);
  analyzer::WriteLegend(matrix, page);
  (matrix.platforms_size() == 1 ? analyzer::WriteFlat : analyzer::WriteByBenchmark)(matrix, tables_,
                                                                                    page);
}

void Presenter::Print(const std::vector<v1::Matrix>& matrices, bool joined) const {
  // Totals are of everything, whatever --top leaves out.
  std::vector<v1::Matrix> cut;
  if (top_ > 0)
    std::ranges::transform(matrices, std::back_inserter(cut),
                           std::bind_front(&Presenter::Top, this));
  const std::vector<v1::Matrix>& shown = top_ > 0 ? cut : matrices;

  if (format_.IsHtml()) {
    *destination_.out << analyzer::StandalonePage(shown);
    return;
  }
  output::Page page = destination_.for_people() ? destination_.NewPage()
                                                : output::Page(std::cerr, output::Style::kPlain);
  if (!destination_.for_people()) {
    analyzer::WriteRecords(shown, joined, destination_);
  } else if (joined) {
    analyzer::WriteJoined(shown, tables_.histograms, page);
  } else {
    WriteCells(shown.front(), page);
  }
  for (const v1::Matrix& matrix : matrices) {
    if (!matrix.has_base()) continue;
    if (stats_ && joined) analyzer::WriteLegend(matrix, page);
    if (stats_ || (destination_.for_people() && !joined)) analyzer::WriteSummary(matrix, page);
    if (stats_) analyzer::WriteBreakdown(matrix, page);
  }
  for (const std::string& note : DistinctNotes(matrices)) page.Paragraph(note);
}

absl::StatusOr<int> Presenter::Present(const std::vector<v1::Matrix>& matrices) const {
  if (std::ranges::all_of(matrices, [](const v1::Matrix& one) { return one.rows().empty(); })) {
    return NothingToShow();
  }
  const bool regressed = std::ranges::any_of(matrices, HasRegression);
  const bool joined = matrices.front().has_base() && (join_ || matrices.size() > 1);
  Print(matrices, joined);
  if (!csv_file_.empty()) {
    std::ostringstream csv;
    analyzer::WriteRecords(matrices, joined, {.out = &csv, .format = output::Format::kCsv});
    std::cout.flush();
    RETURN_IF_ERROR(At("--csv", system::WriteUsersFile(csv_file_, csv.str())));
  }
  return regressed && fail_on_regression_ ? kExitRegression : kExitDone;
}

}  // namespace perflab::cli
