// Investigates with a runner whose every answer is arbitrary, and takes the conclusion to alerts
// and to a report. It also reads the input as each kind of file that a profiler writes.
#include <fuzzer/FuzzedDataProvider.h>

#include <algorithm>
#include <cstdint>
#include <map>

#include "absl/strings/str_cat.h"
#include "analyzer/evidence/assembly_listing.h"
#include "analyzer/evidence/dotnet_profile.h"
#include "analyzer/evidence/profile_diff.h"
#include "analyzer/investigate/alert_updates.h"
#include "analyzer/investigate/investigate.h"
#include "analyzer/report/investigation_report.h"
#include "common/text/escape.h"
#include "formats/profiles/callgrind.h"
#include "formats/profiles/perf_stat.h"
#include "formats/profiles/sampling_profilers.h"
#include "tests/fuzz/require.h"

namespace perflab::fuzz {
namespace {

v1::Movement SeriesNamed(const std::string& benchmark) {
  v1::Movement series;
  series.set_machine("m");
  series.mutable_subject()->set_benchmark(benchmark);
  series.mutable_subject()->set_metric("time");
  series.mutable_subject()->set_unit("ns");
  series.mutable_subject()->set_direction(v1::DIRECTION_LOWER_IS_BETTER);
  series.set_before(100);
  series.set_after(130);
  return series;
}

// Its commits are the numbers from 0, in one line.
class ArbitraryLab : public analyzer::ExperimentRunner {
 public:
  explicit ArbitraryLab(FuzzedDataProvider& choices) : choices_(choices) {}

  absl::StatusOr<const analyzer::ExperimentResult*> Run(v1::Experiment::Aim aim,
                                                        const v1::RunRequest& request,
                                                        int repeat) override {
    const std::string key = absl::StrCat(aim, " ", repeat, " ", request.ShortDebugString());
    if (outcomes_.contains(key)) return &outcomes_[key];
    if (choices_.remaining_bytes() == 0) return absl::OutOfRangeError("no answer yet");
    analyzer::ExperimentResult& outcome = outcomes_[key];
    const int trouble = choices_.ConsumeIntegralInRange(0, 9);
    if (trouble > 7) outcome.problem = "it failed";
    outcome.diff_failed = trouble == 9;
    outcome.base_failed = trouble == 8 && choices_.ConsumeBool();
    for (const char* benchmark : {"a", "b"}) {
      if (!outcome.problem.empty()) break;
      outcome.series_results.push_back(ReadingOf(benchmark));
      outcome.by_key[outcome.series_results.back().Key()] = outcome.series_results.size() - 1;
    }
    return &outcome;
  }

  absl::StatusOr<v1::Commits> LineTo(const std::string& last,
                                     std::span<const std::string> known) override {
    int base = 0;
    for (const std::string& commit : known) base = std::max(base, std::stoi(commit));
    v1::Commits line;
    for (int commit = base + 1; commit <= std::stoi(last); ++commit) {
      v1::Revision& revision = *line.add_commits();
      revision.set_id(absl::StrCat(commit));
      revision.add_parents(absl::StrCat(commit - 1));
    }
    return line;
  }

 private:
  analyzer::SeriesResult ReadingOf(const std::string& benchmark) {
    analyzer::SeriesResult reading{.series = SeriesNamed(benchmark)};
    v1::Cell& cell = reading.cell;
    const double ratio = choices_.PickValueInArray({1.0, 0.77, 0.5, 0.96, 1.3, 1e-9});
    const double blur = choices_.PickValueInArray({1.0, 1.01, 1.5});
    cell.set_base(100);
    cell.set_diff(100 / ratio);
    reading.series.set_after(cell.diff());
    cell.set_ratio(ratio);
    cell.set_ratio_low(ratio / blur);
    cell.set_ratio_high(ratio * blur);
    cell.set_verdict(ratio * blur < 0.95 ? v1::VERDICT_SLOWER : v1::VERDICT_SAME);
    if (ratio / blur > 1.05) cell.set_verdict(v1::VERDICT_FASTER);
    cell.set_inconclusive(cell.verdict() == v1::VERDICT_SAME && blur > 1.1);
    return reading;
  }

  FuzzedDataProvider& choices_;
  std::map<std::string, analyzer::ExperimentResult> outcomes_;
};

void InvestigateAnything(FuzzedDataProvider& choices) {
  const int last = choices.ConsumeIntegralInRange(1, 70);
  v1::Alert alert;
  alert.set_id(1);
  alert.set_investigation(1);
  alert.set_assignee("jit");
  alert.set_kind(v1::Alert::KIND_REGRESSION);
  alert.set_state(choices.PickValueInArray({v1::Alert::STATE_OPEN, v1::Alert::STATE_SUSPECTED}));
  *alert.mutable_finding()->add_movements() = SeriesNamed("a");
  v1::Investigation asked;
  asked.set_id(1);
  asked.set_alert_id(choices.ConsumeBool() ? 1 : 0);
  asked.set_kind(alert.kind());
  asked.set_skip_evidence(choices.ConsumeBool());
  asked.set_sweep(asked.alert_id() == 0 && choices.ConsumeBool());
  *asked.mutable_finding() = alert.finding();
  asked.mutable_request()->add_arms()->mutable_revision()->set_id("0");
  asked.mutable_request()->add_arms()->mutable_revision()->set_id(absl::StrCat(last));
  if (choices.ConsumeBool())
    asked.add_suspects(absl::StrCat(choices.ConsumeIntegralInRange(1, last)));

  ArbitraryLab lab(choices);
  v1::Conclusion conclusion;
  const bool ended = analyzer::Investigate(asked, lab, conclusion).ok();
  for (const v1::Change& change : conclusion.changes()) {
    Require(std::stoi(change.range().base()) < std::stoi(change.range().last()) &&
                std::stoi(change.range().last()) <= last,
            "a change lies within the range");
  }
  *asked.mutable_conclusion() = conclusion;
  asked.set_state(ended ? v1::STATE_SUCCEEDED : v1::STATE_RUNNING);
  for (const v1::Alert& after : analyzer::AlertsAfter(asked, {&alert, 1}, {}, absl::UnixEpoch()))
    Require(after.assignee() == "jit", "every alert that comes of it has the assignee");
  analyzer::ReportOf(asked, output::Style::kMarkdown);
}

void ReadAsEvidence(const std::string& bytes) {
  const std::string text = text::ValidUtf8(bytes);
  analyzer::DiffListings(analyzer::ParseListing(text.substr(0, text.size() / 2)),
                         analyzer::ParseListing(text));
  const analyzer::ProfilePair compared{
      {profiles::ReadDumps(profiles::DumpsOf(bytes)), profiles::ReadPerfScript(bytes)}};
  analyzer::CallTreeOf(compared);
  analyzer::FunctionsThatMoved(compared);
  profiles::ReadGoTraces(bytes);
  profiles::ReadFlightRecording(bytes);
  profiles::CountedInstructions(bytes);
  profiles::SteadyInstructionRate(bytes);
  if (const auto profile = analyzer::DotnetProfile::Parse(text, "a")) {
    analyzer::InliningNotes(*profile, analyzer::BusiestFunctions({{profile->stacks, {}}}));
    analyzer::MethodsToList(*profile, *profile, /*runtime_differs=*/true);
  }
}

}  // namespace
}  // namespace perflab::fuzz

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  FuzzedDataProvider choices(data, size);
  perflab::fuzz::InvestigateAnything(choices);
  perflab::fuzz::ReadAsEvidence({reinterpret_cast<const char*>(data), size});
  return 0;
}
