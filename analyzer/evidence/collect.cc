#include "analyzer/evidence/collect.h"

#include <algorithm>
#include <cmath>
#include "absl/strings/str_format.h"
#include "analyzer/evidence/code_changes.h"
#include "analyzer/evidence/renames.h"
#include "analyzer/evidence/sources.h"
#include "analyzer/evidence/summary.h"
#include "analyzer/matrix/verdict.h"
#include "common/config/validate.h"
#include "common/formats/result.h"
#include "common/results/inspection.h"
#include "common/results/instructions.h"
#include "common/status/status.h"

namespace perflab::analyzer {
namespace {

constexpr size_t kMostFunctionsNamed = 8;
constexpr size_t kMostShrunkNamed = 3;
constexpr size_t kMostLibraryCallsNamed = 5;

struct Sampler {
  absl::string_view tool;
  const char* source;
};

constexpr auto kSamplers = std::to_array<Sampler>({{results::kEventPipeTool, "EventPipe's samples"},
                                                   {results::kPprofTool, "pprof's samples"},
                                                   {results::kJfrTool, "Flight Recorder's samples"},
                                                   {results::kPythonTool, "cProfile"},
                                                   {results::kPerfTool, "perf's samples"}});

struct CostName {
  const char* measure;
  const char* words;
};

// In the order of profiles::Cost.
constexpr auto kCostNames = std::to_array<CostName>({{"instructions", "instructions"},
                                                     {"cache_misses", "first-level cache misses"},
                                                     {"cache_misses", "last-level cache misses"},
                                                     {"branch_misses", "branch misses"},
                                                     {"kernel_ns", "ns in system calls"},
                                                     {"waiting_ns", "ns waiting"},
                                                     {"time_ns", "ns"}});

std::string UnitOf(const CountedProfile& counted, profiles::Cost cost) {
  constexpr std::array kCounters = {"Callgrind", "hardware counters",
                                    "hardware counters (estimated from the launch's rate)"};
  const bool simulated = cost > profiles::kInstructions && cost < profiles::kKernelNs;
  return absl::StrCat(kCostNames.at(cost).words,
                      counted.per == Per::kOperation ? " an operation, by " : " a launch, by ",
                      kCounters.at(static_cast<size_t>(counted.counter)),
                      simulated ? "'s simulation" : "");
}

class Collector {
 public:
  Collector(const Difference& difference, Laboratory& laboratory)
      : difference_(difference),
        laboratory_(laboratory),
        inspector_(difference, laboratory, evidence_) {
    evidence_.set_benchmark(difference.series.series.subject().benchmark());
    *evidence_.mutable_platform() = PlacementOf(difference.series.series);
  }

  absl::StatusOr<v1::Evidence> Run() {
    RETURN_IF_ERROR(TakeTimings());
    ASSIGN_OR_RETURN(const BySide<Inspected> sides, inspector_.Inspect({}));
    TakeCounts(sides);
    TakeSamples(sides);
    const bool is_native = sides[kDiff].HasFilesOf(results::kCallgrindTool) &&
                           !sides[kDiff].HasFilesOf(results::kPprofTool);
    // Only time itself shows where a change is that no count has.
    if (is_native && (!counted_ || !(*counted_)[kBase].has_functions() ||
                      DiagnoseCounts(*counted_, timings_).cause == v1::Evidence::CAUSE_LAYOUT)) {
      v1::Inspection sampling;
      sampling.set_with_perf(true);
      ASSIGN_OR_RETURN(const BySide<Inspected> sampled, inspector_.Inspect(sampling));
      TakeSamples(sampled);
    }
    Diagnose();
    const std::vector<std::string> grew = AddFunctions();
    ASSIGN_OR_RETURN(const Disassembly disassembly,
                     AddMachineCode(grew, shown_, counted_.has_value() ? &*counted_ : nullptr,
                                    inspector_, evidence_));
    RETURN_IF_ERROR(AddJitListings(sides, timings_, inspector_, evidence_));
    AddSuitesListings(sides, inspector_, evidence_);
    ASSIGN_OR_RETURN(const std::string inlined, AddSources(grew, disassembly));
    NoteDisagreement();
    evidence_.set_cause(diagnosis_.cause);
    evidence_.set_summary(SummaryOf(difference_.series, diagnosis_, evidence_, inlined));
    if (std::string account = AccountOf(diagnosis_, evidence_); !account.empty()) {
      evidence_.add_notes(std::move(account));
      auto& notes = *evidence_.mutable_notes();
      std::rotate(notes.begin(), notes.end() - 1, notes.end());
    }
    return evidence_;
  }

 private:
  // Another metric of the same benchmark and platform, or null.
  const Reading* Measured(const Outcome& outcome, absl::string_view metric) const {
    const v1::Movement& own = difference_.series.series;
    const auto found = std::ranges::find_if(outcome.readings, [&](const Reading& one) {
      return one.series.subject().metric() == metric && one.cell.status() == v1::STATUS_OK &&
             one.series.subject().benchmark() == own.subject().benchmark() &&
             one.series.machine() == own.machine() &&
             one.series.configuration() == own.configuration();
    });
    return found == outcome.readings.end() ? nullptr : &*found;
  }

  absl::Status TakeTimings() {
    const Outcome* timed = &difference_.direct;
    if (results::IsInstructionCount(difference_.series.series.subject())) {
      v1::RunRequest request = difference_.request;
      request.set_measure(v1::MEASURE_TIME);
      request.clear_rounds();
      request.mutable_criteria()->clear_threshold();
      request.mutable_criteria()->set_metrics(0, std::string(formats::kTime));
      ASSIGN_OR_RETURN(timed, laboratory_.Run(v1::Experiment::AIM_EXPLAIN, request, 0));
    }
    const auto values = [&](absl::string_view metric, auto& counts) {
      const Reading* one = Measured(*timed, metric);
      if (one == nullptr) return std::optional<BySide<double>>();
      *counts.Add() = CountOf(absl::StrCat(metric, " (", one->series.subject().unit(), ")"),
                              one->series.before(), one->series.after());
      return std::optional(BySide<double>{one->series.before(), one->series.after()});
    };
    time_ = Measured(*timed, formats::kTime);
    timings_.time = values(formats::kTime, *evidence_.mutable_counts()).value_or(BySide<double>{});
    timings_.cpu_time = values(formats::kCpuTime, *evidence_.mutable_counts());
    timings_.allocated_bytes = values(formats::kAllocated, *evidence_.mutable_allocations());
    values(formats::kAllocations, *evidence_.mutable_allocations());
    if (const Reading* rate = Measured(*timed, formats::kThroughput);
        time_ == nullptr && rate != nullptr && rate->series.subject().unit() == "ops/s") {
      time_ = rate;
      timings_.time = {1e9 / rate->series.before(), 1e9 / rate->series.after()};
    }
    if (time_ == nullptr || !time_->cell.has_ratio() || !std::isnormal(timings_.time[kBase])) {
      time_ = nullptr;
      timings_.time = {};
      return absl::OkStatus();
    }
    // The rounds' own ratio, which is steadier than that of two medians.
    timings_.time[kDiff] = timings_.time[kBase] / time_->cell.ratio();
    if (time_->series.subject().metric() == formats::kTime)
      evidence_.mutable_counts(0)->set_diff(timings_.time[kDiff]);
    timings_.changed = time_->Shows(v1::VERDICT_SLOWER) || time_->Shows(v1::VERDICT_FASTER);
    timings_.is_of_launch =
        std::ranges::any_of(difference_.request.config().suites(), [&](auto& suite) {
          return suite.format() == config::kCommandFormat &&
                 std::ranges::count(difference_.series.suites, suite.name()) > 0;
        });
    return absl::OkStatus();
  }

  static std::optional<BySide<CountedProfile>> BothCounted(const BySide<Inspected>& sides,
                                                           absl::string_view tool) {
    auto base = sides[kBase].CountedBy(tool);
    auto diff = sides[kDiff].CountedBy(tool);
    if (!base || !diff || base->per != diff->per || base->counter != diff->counter) return {};
    FollowRenames(base->profile, diff->profile);
    return BySide<CountedProfile>{*std::move(base), *std::move(diff)};
  }

  void TakeCounts(const BySide<Inspected>& sides) {
    const auto count_of = [](const BySide<CountedProfile>& counted, profiles::Cost cost) {
      return CountOf(UnitOf(counted[kBase], cost), counted[kBase].profile.Total()[cost],
                     counted[kDiff].profile.Total()[cost]);
    };
    inspector_.NoteError(sides, results::kCallgrindTool, "profile by Callgrind");
    if (sides[kBase].WereCountersRefused()) {
      evidence_.add_notes(
          "The machine refused its hardware counters; `sysctl kernel.perf_event_paranoid=2` there "
          "lets the agent count its own processes.");
    }
    counted_ = BothCounted(sides, results::kCallgrindTool);
    if (counted_ && (*counted_)[kBase].per == Per::kUnknownWork) {
      unknown_work_ = *std::exchange(counted_, std::nullopt);
    } else if (counted_) {
      const auto& [base, diff] = *counted_;
      *evidence_.mutable_instructions() = count_of(*counted_, profiles::kInstructions);
      for (const auto cost :
           {profiles::kNearMisses, profiles::kFarMisses, profiles::kMispredictions})
        *evidence_.add_counts() = count_of(*counted_, cost);
      if (base.profile.heap_calls + diff.profile.heap_calls > 0) {
        *evidence_.add_allocations() =
            CountOf(absl::StrCat("calls to malloc and its kin, ",
                                 base.per == Per::kLaunch ? "a launch" : "an operation"),
                    base.profile.heap_calls, diff.profile.heap_calls);
      }
    }
    if (auto hardware = BothCounted(sides, results::kCountersTool)) {
      *evidence_.mutable_instructions() = count_of(*hardware, profiles::kInstructions);
      if (!counted_) counted_ = std::move(hardware);
    }
  }

  // Shares the measured time out, or without one makes percentages.
  void TakeShares(BySide<profiles::Profile> both, profiles::Cost cost, absl::string_view source) {
    for (const size_t side : {kBase, kDiff}) {
      both[side].Scale((time_ == nullptr ? 100 : timings_.time[side]) / both[side].Total()[cost]);
      for (auto& [stack, costs] : both[side].stacks) costs[profiles::kTimeNs] = costs[cost];
      for (auto& [place, costs] : both[side].places) costs[profiles::kTimeNs] = costs[cost];
    }
    sampled_ = std::move(both);
    sampled_unit_ = absl::StrCat(time_ == nullptr ? "% of the time" : "ns an operation",
                                 ", shared out by ", source);
  }

  void TakeSamples(const BySide<Inspected>& sides) {
    for (const auto& [tool, source] : kSamplers) {
      auto base = sides[kBase].SampledBy(tool);
      auto diff = sides[kDiff].SampledBy(tool);
      if (base && diff) {
        FollowRenames(*base, *diff);
        TakeShares({*std::move(base), *std::move(diff)}, profiles::kTimeNs, source);
      } else if (sides[kDiff].HasFilesOf(tool) &&
                 !inspector_.NoteError(sides, tool, "profile of time")) {
        evidence_.add_notes(absl::StrCat("The benchmark did not show in ", source, "."));
      }
      const auto before = sides[kBase].AllocatedBytes(tool);
      const auto after = sides[kDiff].AllocatedBytes(tool);
      if (timings_.allocated_bytes || !before || !after) continue;
      timings_.allocated_bytes = {*before, *after};
      *evidence_.add_allocations() = CountOf("allocated (B)", *before, *after);
    }
  }

  // Counts tell the kind, where there are any. They also tell the place, unless none has moved.
  void Diagnose() {
    if (!sampled_ && unknown_work_) {
      TakeShares(
          {std::move((*unknown_work_)[kBase].profile), std::move((*unknown_work_)[kDiff].profile)},
          profiles::kInstructions, "Callgrind's counts");
    }
    const bool has_functions = counted_ && (*counted_)[kBase].has_functions();
    if (counted_) diagnosis_ = DiagnoseCounts(*counted_, timings_);
    if (has_functions && (diagnosis_.cause != v1::Evidence::CAUSE_LAYOUT || !sampled_)) {
      shown_ = {{(*counted_)[kBase].profile, (*counted_)[kDiff].profile},
                diagnosis_.cost,
                diagnosis_.sign};
      evidence_.set_profile_unit(UnitOf((*counted_)[kBase], diagnosis_.cost));
    } else if (sampled_) {
      const Diagnosis by_counts = std::exchange(diagnosis_, DiagnoseSamples(*sampled_, timings_));
      const bool counts_know_more = diagnosis_.cause == v1::Evidence::CAUSE_WORK ||
                                    diagnosis_.cause == v1::Evidence::CAUSE_UNSPECIFIED ||
                                    has_functions;
      if (counted_ && counts_know_more) {
        diagnosis_.cause = by_counts.cause;
        diagnosis_.sign = by_counts.sign;
      }
      if (!counted_ && diagnosis_.cause == v1::Evidence::CAUSE_WORK) {
        evidence_.add_notes(
            "Nothing counted instructions here, and time alone cannot tell more work from slower "
            "memory or layout.");
      }
      shown_ = {*sampled_, profiles::kTimeNs, diagnosis_.sign};
      evidence_.set_profile_unit(sampled_unit_);
    }
    evidence_.set_measure(time_ == nullptr && shown_.cost == profiles::kTimeNs
                              ? "percent"
                              : kCostNames.at(shown_.cost).measure);
    if (diagnosis_.accounted) evidence_.set_accounted(*diagnosis_.accounted);
  }

  // Gives the whole names of those that grew.
  std::vector<std::string> AddFunctions() {
    const Counts moved = FunctionsThatMoved(shown_);
    std::vector<std::string> grew;
    double growth = 0;
    for (size_t at = 0; at < moved.size(); ++at) {
      const v1::Evidence::Count& one = moved[at];
      const bool grows = shown_.Growth(one.base(), one.diff()) > 0;
      if (grows ? at >= kMostFunctionsNamed : at + kMostShrunkNamed < moved.size()) continue;
      *evidence_.add_functions() = CountOf(one.name(), one.base(), one.diff());
      growth += one.diff() - one.base();
      if (grows) grew.push_back(one.name());
    }
    for (const v1::Evidence::Count& one : LibraryCallsThatMoved(shown_)) {
      if (shown_.Growth(one.base(), one.diff()) > 0 &&
          std::cmp_less(evidence_.library_functions_size(), kMostLibraryCallsNamed))
        *evidence_.add_library_functions() = CountOf(one.name(), one.base(), one.diff());
    }
    *evidence_.mutable_calls() = CallTreeOf(shown_);
    if (shown_.cost == profiles::kTimeNs && timings_.changed &&
        diagnosis_.cause != v1::Evidence::CAUSE_LAYOUT)
      evidence_.set_accounted(
          std::clamp(growth / (timings_.time[kDiff] - timings_.time[kBase]), 0.0, 1.0));
    if (const double samples = shown_.profiles[kDiff].samples; grew.empty() && samples > 0) {
      evidence_.add_notes(absl::StrFormat(
          "No function's time moved by more than chance would, in %.0f and %.0f samples.",
          shown_.profiles[kBase].samples, samples));
    }
    return grew;
  }

  // Gives the function that the hottest line is in.
  absl::StatusOr<std::string> AddSources(const std::vector<std::string>& grew,
                                         const Disassembly& disassembly) {
    const SourceCosts costs(shown_, grew, disassembly);
    const std::vector<std::string> names = costs.Names();
    v1::DiffSourcesRequest request;
    request.set_base(difference_.request.arms(0).revision().id());
    request.set_diff(difference_.request.arms(1).revision().id());
    request.mutable_names()->Assign(names.begin(), names.end());
    ASSIGN_OR_RETURN(const v1::SourceDiffs diffs, laboratory_.DiffSources(request));
    for (v1::SourceExcerpt& excerpt : costs.Excerpts(diffs))
      *evidence_.add_sources() = std::move(excerpt);
    if (names.empty() && !grew.empty() && disassembly.contains(grew.front()))
      evidence_.add_notes(
          "The program has no line numbers; build it with -g to see the source lines.");
    const auto hottest = costs.HottestLine(diffs);
    if (!hottest) return "";
    evidence_.set_file(hottest->path);
    evidence_.set_line(hottest->line);
    return hottest->function;
  }

  void NoteDisagreement() {
    if (time_ == nullptr || !evidence_.has_instructions()) return;
    const double ratio = evidence_.instructions().base() / evidence_.instructions().diff();
    if (!TimeAndCountDisagree(time_->cell, ratio) ||
        (diagnosis_.is_lower_bound && diagnosis_.cost == profiles::kInstructions))
      return;
    evidence_.add_notes(absl::StrFormat(
        "Time and instructions disagree: time moved by %+.1f%%, and instructions by %+.1f%%.",
        100 * (1 / time_->cell.ratio() - 1), 100 * (1 / ratio - 1)));
  }

  const Difference& difference_;
  Laboratory& laboratory_;
  v1::Evidence evidence_;
  Inspector inspector_;
  const Reading* time_ = nullptr;  // Or a rate. Null if neither was measured.
  Timings timings_;
  std::optional<BySide<CountedProfile>> counted_;
  std::optional<BySide<CountedProfile>> unknown_work_;
  std::optional<BySide<profiles::Profile>> sampled_;
  std::string sampled_unit_;
  Diagnosis diagnosis_;
  Compared shown_;
};

}  // namespace

absl::StatusOr<v1::Evidence> CollectEvidence(const Difference& difference, Laboratory& laboratory) {
  return Collector(difference, laboratory).Run();
}

}  // namespace perflab::analyzer
