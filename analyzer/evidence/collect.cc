#include "analyzer/evidence/collect.h"

#include <algorithm>
#include "absl/strings/str_format.h"
#include "analyzer/evidence/code_changes.h"
#include "analyzer/evidence/profile_choice.h"
#include "analyzer/evidence/server_profiles.h"
#include "analyzer/evidence/size_changes.h"
#include "analyzer/evidence/source_costs.h"
#include "analyzer/evidence/summary.h"
#include "analyzer/matrix/verdict.h"
#include "common/status/status.h"
#include "config/split_suites.h"
#include "formats/profiles/function_names.h"

namespace perflab::analyzer {
namespace {

constexpr size_t kMostFunctionsNamed = 8;
constexpr size_t kMostShrunkNamed = 3;
constexpr size_t kMostLibraryCallsNamed = 5;

class EvidenceCollector {
 public:
  EvidenceCollector(const Difference& difference, ExperimentRunner& runner)
      : difference_(difference), runner_(runner), inspector_(difference, runner, evidence_) {
    evidence_.set_benchmark(difference.measured.series.subject().benchmark());
    *evidence_.mutable_platform() = PlacementOf(difference.measured.series);
  }

  absl::StatusOr<v1::Evidence> Run() {
    const v1::Suite suite = difference_.Suite();
    if (suite.build_time()) {
      evidence_.set_summary(SummaryOf(difference_.measured, diagnosis_, evidence_, ""));
      return evidence_;
    }
    if (!suite.sizes().empty()) {
      ASSIGN_OR_RETURN(const BySide<InspectionFiles> sides, inspector_.Inspect({}));
      ExplainSize(difference_.measured.series, sides, evidence_);
      return evidence_;
    }
    ASSIGN_OR_RETURN(timings_, CollectTimings(difference_, runner_, evidence_));
    v1::Inspection first;
    first.set_with_perf(config::HasServer(suite));
    ASSIGN_OR_RETURN(const BySide<InspectionFiles> sides, inspector_.Inspect(first));
    const auto choose = first.with_perf() ? ChooseServerProfiles : ChooseProfiles;
    ASSIGN_OR_RETURN(ChosenProfiles chosen, choose(sides, timings_, inspector_, evidence_));
    diagnosis_ = chosen.diagnosis;
    compared_ = std::move(chosen.compared);
    const std::vector<std::string> grew = AddFunctions();
    ASSIGN_OR_RETURN(const Disassembly disassembly,
                     AddMachineCode(grew, compared_, chosen.counted ? &*chosen.counted : nullptr,
                                    inspector_, evidence_));
    RETURN_IF_ERROR(AddJitListings(sides, timings_, inspector_, evidence_));
    AddSuiteListings(sides, inspector_, evidence_);
    ASSIGN_OR_RETURN(const std::string inlined, AddSources(grew, disassembly));
    NoteDisagreement();
    evidence_.set_cause(diagnosis_.cause);
    evidence_.set_summary(SummaryOf(difference_.measured, diagnosis_, evidence_, inlined));
    if (std::string note = AccountedShareNote(diagnosis_, evidence_); !note.empty()) {
      evidence_.add_notes(std::move(note));
      // It goes first.
      auto& notes = *evidence_.mutable_notes();
      std::ranges::rotate(notes, notes.end() - 1);
    }
    return evidence_;
  }

 private:
  // Gives the whole names of those that grew.
  std::vector<std::string> AddFunctions() {
    const Counts moved = FunctionsThatMoved(compared_);
    std::vector<std::string> grew;
    double growth = 0;
    for (size_t at = 0; at < moved.size(); ++at) {
      const v1::Evidence::Count& one = moved[at];
      const bool grows = compared_.Growth(one.base(), one.diff()) > 0;
      // Those that grew most are at the start, and those that shrank most at the end.
      const bool is_named =
          grows ? at < kMostFunctionsNamed : at + kMostShrunkNamed >= moved.size();
      if (!is_named) continue;
      *evidence_.add_functions() = CountOf(one.name(), one.base(), one.diff());
      growth += one.diff() - one.base();
      if (grows) grew.push_back(one.name());
    }
    for (const v1::Evidence::Count& one : LibraryCallsThatMoved(compared_)) {
      if (compared_.Growth(one.base(), one.diff()) > 0 &&
          std::cmp_less(evidence_.library_functions_size(), kMostLibraryCallsNamed))
        *evidence_.add_library_functions() = CountOf(one.name(), one.base(), one.diff());
    }
    *evidence_.mutable_calls() = CallTreeOf(compared_);
    if (compared_.cost == profiles::kTimeNs && timings_.changed && diagnosis_.has_counted_cause())
      evidence_.set_accounted(
          std::clamp(growth / (timings_.time[kDiff] - timings_.time[kBase]), 0.0, 1.0));
    if (const double samples = compared_.profiles[kDiff].samples; grew.empty() && samples > 0) {
      evidence_.add_notes(absl::StrFormat(
          "No function's time moved by more than chance would, in %.0f and %.0f samples.",
          compared_.profiles[kBase].samples, samples));
    }
    if (!grew.empty() && profiles::IsUnnamed(grew.front()))
      evidence_.add_notes("The program has no symbols there; do not strip it.");
    return grew;
  }

  // Gives the function that the hottest line is in.
  absl::StatusOr<std::string> AddSources(const std::vector<std::string>& grew,
                                         const Disassembly& disassembly) {
    const SourceCosts costs(compared_, grew, disassembly);
    const std::vector<std::string> names = costs.Names();
    v1::DiffSourcesRequest request;
    request.set_base(difference_.request.arms(0).revision().id());
    request.set_diff(difference_.request.arms(1).revision().id());
    request.mutable_names()->Assign(names.begin(), names.end());
    ASSIGN_OR_RETURN(const v1::SourceDiffs diffs, runner_.DiffSources(request));
    for (v1::SourceExcerpt& excerpt : costs.Excerpts(diffs))
      *evidence_.add_sources() = std::move(excerpt);
    if (names.empty() && !grew.empty() && disassembly.contains(grew.front()))
      evidence_.add_notes(
          "The program has no line numbers; build it with -g, or with Cargo's debug = true.");
    const auto hottest = costs.HottestLine(diffs);
    if (!hottest) return "";
    evidence_.set_file(hottest->path);
    evidence_.set_line(hottest->line);
    return hottest->function;
  }

  void NoteDisagreement() {
    if (timings_.cell == nullptr || !evidence_.has_instructions()) return;
    const double ratio = evidence_.instructions().base() / evidence_.instructions().diff();
    if (!TimeAndCountDisagree(*timings_.cell, ratio) ||
        (diagnosis_.is_diluted && diagnosis_.cost == profiles::kInstructions))
      return;
    evidence_.add_notes(absl::StrFormat(
        "Time and instructions disagree: time moved by %+.1f%%, and instructions by %+.1f%%.",
        100 * (1 / timings_.cell->ratio() - 1), 100 * (1 / ratio - 1)));
  }

  const Difference& difference_;
  ExperimentRunner& runner_;
  v1::Evidence evidence_;
  Inspector inspector_;
  Timings timings_;
  Diagnosis diagnosis_;
  ProfilePair compared_;
};

}  // namespace

v1::Suite Difference::Suite() const {
  v1::ProjectConfig project = request.config();
  config::SplitSuites(project);
  const auto own =
      std::ranges::find_first_of(project.suites(), measured.suites, {}, &v1::Suite::name);
  return own == project.suites().end() ? v1::Suite() : *own;
}

absl::StatusOr<v1::Evidence> CollectEvidence(const Difference& difference,
                                             ExperimentRunner& runner) {
  return EvidenceCollector(difference, runner).Run();
}

}  // namespace perflab::analyzer
