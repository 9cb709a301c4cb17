#include "analyzer/evidence/profile_choice.h"

#include <algorithm>
#include <set>
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "analyzer/evidence/function_renames.h"
#include "common/status/status.h"
#include "formats/profiles/function_names.h"
#include "formats/profiles/sampling_profilers.h"
#include "model/inspection_files.h"

namespace perflab::analyzer {
namespace {

constexpr double kShareThatRulesOutWaiting = 0.15;

struct Sampler {
  absl::string_view tool;
  const char* source;
};

constexpr auto kSamplers = std::to_array<Sampler>({{model::kEventPipeTool, "EventPipe's samples"},
                                                   {model::kPprofTool, "pprof's samples"},
                                                   {model::kJfrTool, "Flight Recorder's samples"},
                                                   {model::kPythonTool, "cProfile"},
                                                   {model::kPerfTool, "perf's samples"}});

struct CostName {
  const char* measure;
  const char* words;
};

// In the order of profiles::CostKind.
constexpr auto kCostNames = std::to_array<CostName>({{"instructions", "instructions"},
                                                     {"cache_misses", "first-level cache misses"},
                                                     {"cache_misses", "last-level cache misses"},
                                                     {"branch_misses", "branch misses"},
                                                     {"kernel_ns", "ns in system calls"},
                                                     {"waiting_ns", "ns waiting"},
                                                     {"time_ns", "ns"}});

std::string UnitOf(const CountedProfile& counted, profiles::CostKind cost) {
  constexpr std::array kCounters = {"Callgrind", "hardware counters",
                                    "hardware counters (estimated from the launch's rate)"};
  const bool simulated = cost > profiles::kInstructions && cost < profiles::kKernelNs;
  return absl::StrCat(
      kCostNames.at(cost).words,
      counted.scope == CountScope::kOperation ? " an operation, by " : " a launch, by ",
      kCounters.at(static_cast<size_t>(counted.counter)), simulated ? "'s simulation" : "");
}

std::string LettersAndDigits(absl::string_view name) {
  std::string kept = absl::AsciiStrToLower(name);
  std::erase_if(kept, [](unsigned char character) { return !absl::ascii_isalnum(character); });
  return kept;
}

void KeepStacksThrough(const std::string& benchmark, profiles::Profile& profile) {
  const std::string wanted = LettersAndDigits(benchmark.substr(0, benchmark.find('/')));
  std::set<std::string> named;
  for (const auto& [name, function] : profile.functions) {
    if (!function.library &&
        absl::StrContains(LettersAndDigits(profiles::NameWithoutArguments(name)), wanted))
      named.insert(name);
  }
  std::erase_if(profile.stacks, [&](const auto& entry) {
    return std::ranges::find_first_of(entry.first, named) == entry.first.end();
  });
}

class ProfileChoice {
 public:
  ProfileChoice(const Timings& timings, Inspector& inspector, v1::Evidence& evidence)
      : timings_(timings), inspector_(inspector), evidence_(evidence) {}

  absl::StatusOr<ChosenProfiles> Run(const BySide<InspectionFiles>& sides) && {
    ReadCounts(sides);
    ReadSamples(sides);
    const bool is_native = sides[kDiff].HasFilesOf(model::kCallgrindTool) &&
                           !sides[kDiff].HasFilesOf(model::kPprofTool);
    // Only time itself shows where a change is that no count has.
    if (is_native && !CountsLocateChange()) {
      v1::Inspection sampling;
      sampling.set_with_perf(true);
      ASSIGN_OR_RETURN(const BySide<InspectionFiles> sampled, inspector_.Inspect(sampling));
      ReadSamples(sampled);
    }
    Diagnose();
    return ChosenProfiles{diagnosis_, std::move(compared_), std::move(counted_)};
  }

 private:
  bool CountsLocateChange() const {
    if (!counted_ || !(*counted_)[kBase].has_functions()) return false;
    return !timings_.changed || DiagnoseCounts(*counted_, timings_).has_counted_cause();
  }

  static std::optional<BySide<CountedProfile>> BothCounted(const BySide<InspectionFiles>& sides,
                                                           absl::string_view tool) {
    auto base = sides[kBase].CountedBy(tool);
    auto diff = sides[kDiff].CountedBy(tool);
    if (!base || !diff || base->scope != diff->scope || base->counter != diff->counter) return {};
    ApplyFunctionRenames(base->profile, diff->profile);
    return BySide<CountedProfile>{*std::move(base), *std::move(diff)};
  }

  // A program that times several benchmarks itself often names a function after each.
  void IsolateBenchmark() {
    BySide<CountedProfile> own = *counted_;
    for (CountedProfile& side : own) KeepStacksThrough(evidence_.benchmark(), side.profile);
    if (!own[kBase].profile.stacks.empty() && !own[kDiff].profile.stacks.empty() &&
        DiagnoseCounts(own, timings_).has_counted_cause()) {
      counted_ = std::move(own);
      evidence_.add_notes(
          "Of the launch, only the functions named after the benchmark are shown, with what they "
          "call.");
    } else {
      evidence_.add_notes(
          "The launch also runs other benchmarks, so what grew may be theirs; "
          "with `list` in the suite, each is launched alone.");
    }
  }

  void ReadCounts(const BySide<InspectionFiles>& sides) {
    const auto count_of = [](const BySide<CountedProfile>& counted, profiles::CostKind cost) {
      return CountOf(UnitOf(counted[kBase], cost), counted[kBase].profile.Total()[cost],
                     counted[kDiff].profile.Total()[cost]);
    };
    inspector_.NoteError(sides, model::kCallgrindTool, "profile by Callgrind");
    if (sides[kBase].WereCountersRefused()) {
      evidence_.add_notes(
          "The machine refused its hardware counters; `sysctl kernel.perf_event_paranoid=2` there "
          "lets the agent count its own processes.");
    }
    counted_ = BothCounted(sides, model::kCallgrindTool);
    if (counted_ && (*counted_)[kBase].scope == CountScope::kUnknownWork) {
      unknown_work_ = *std::exchange(counted_, std::nullopt);
    } else if (counted_) {
      if ((*counted_)[kBase].has_other_benchmarks) IsolateBenchmark();
      const auto& [base, diff] = *counted_;
      *evidence_.mutable_instructions() = count_of(*counted_, profiles::kInstructions);
      for (const auto cost :
           {profiles::kFirstLevelMisses, profiles::kLastLevelMisses, profiles::kMispredictions})
        *evidence_.add_counts() = count_of(*counted_, cost);
      if (base.profile.heap_calls + diff.profile.heap_calls > 0) {
        *evidence_.add_allocations() =
            CountOf(absl::StrCat("calls to malloc and its kin, ",
                                 base.scope == CountScope::kLaunch ? "a launch" : "an operation"),
                    base.profile.heap_calls, diff.profile.heap_calls);
      }
    }
    if (auto hardware = BothCounted(sides, model::kCountersTool)) {
      *evidence_.mutable_instructions() = count_of(*hardware, profiles::kInstructions);
      if (!counted_) counted_ = std::move(hardware);
    }
  }

  // Scales both profiles to the measured time, or without one to percentages.
  void UseScaledProfiles(BySide<profiles::Profile> both, profiles::CostKind cost,
                         absl::string_view source) {
    for (const size_t side : {kBase, kDiff})
      both[side].DistributeTime(timings_.cell == nullptr ? 100 : timings_.time[side], cost);
    sampled_ = std::move(both);
    sampled_unit_ = absl::StrCat(timings_.cell == nullptr ? "% of the time" : "ns an operation",
                                 ", shared out by ", source);
  }

  // The launch holds more than the benchmark times, so its samples are no shares of that.
  void UseUnscaledProfiles(BySide<profiles::Profile> both, absl::string_view source) {
    sampled_ = std::move(both);
    is_scaled_ = false;
    sampled_unit_ = absl::StrCat("ns a launch, by ", source);
  }

  void ReadSamples(const BySide<InspectionFiles>& sides) {
    for (const auto& [tool, source] : kSamplers) {
      auto base = sides[kBase].SampledBy(tool);
      auto diff = sides[kDiff].SampledBy(tool);
      if (base && diff) {
        ApplyFunctionRenames(*base, *diff);
        // A busy machine also keeps a program off the processor, so counts have the first say.
        if (counted_ && DiagnoseCounts(*counted_, timings_).accounted > kShareThatRulesOutWaiting) {
          for (profiles::Profile* one : {&*base, &*diff}) {
            if (one->stacks.size() > 1) one->stacks.erase({profiles::kOffProcessor});
          }
        }
        if (tool == model::kPerfTool && !timings_.is_of_launch &&
            sides[kDiff].DoesFixedWork(tool)) {
          UseUnscaledProfiles({*std::move(base), *std::move(diff)}, source);
        } else {
          UseScaledProfiles({*std::move(base), *std::move(diff)}, profiles::kTimeNs, source);
        }
      } else if (sides[kDiff].HasFilesOf(tool) &&
                 !inspector_.NoteError(sides, tool, "profile of time")) {
        evidence_.add_notes(absl::StrCat("The benchmark hardly shows in ", source, "."));
      }
      const auto before = sides[kBase].AllocatedBytes(tool);
      const auto after = sides[kDiff].AllocatedBytes(tool);
      if (timings_.allocated_bytes || !before || !after) continue;
      timings_.allocated_bytes = {*before, *after};
      *evidence_.add_allocations() = CountOf("allocated (B)", *before, *after);
    }
  }

  // Counts tell the cause, where there are any. They also tell the function, unless none has moved.
  void Diagnose() {
    if (!sampled_ && unknown_work_) {
      UseScaledProfiles(
          {std::move((*unknown_work_)[kBase].profile), std::move((*unknown_work_)[kDiff].profile)},
          profiles::kInstructions, "Callgrind's counts");
    }
    const bool has_functions = counted_ && (*counted_)[kBase].has_functions();
    if (counted_) diagnosis_ = DiagnoseCounts(*counted_, timings_);
    if (has_functions && (diagnosis_.has_counted_cause() || !sampled_)) {
      compared_ = {{(*counted_)[kBase].profile, (*counted_)[kDiff].profile},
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
      compared_ = {*sampled_, profiles::kTimeNs, diagnosis_.sign, is_scaled_};
      evidence_.set_profile_unit(sampled_unit_);
    }
    evidence_.set_measure(timings_.cell == nullptr && compared_.cost == profiles::kTimeNs
                              ? "percent"
                              : kCostNames.at(compared_.cost).measure);
    if (diagnosis_.accounted) evidence_.set_accounted(*diagnosis_.accounted);
  }

  Timings timings_;
  Inspector& inspector_;
  v1::Evidence& evidence_;
  std::optional<BySide<CountedProfile>> counted_;
  std::optional<BySide<CountedProfile>> unknown_work_;
  std::optional<BySide<profiles::Profile>> sampled_;
  std::string sampled_unit_;
  bool is_scaled_ = true;
  Diagnosis diagnosis_;
  ProfilePair compared_;
};

}  // namespace

absl::StatusOr<ChosenProfiles> ChooseProfiles(const BySide<InspectionFiles>& sides,
                                              const Timings& timings, Inspector& inspector,
                                              v1::Evidence& evidence) {
  return ProfileChoice(timings, inspector, evidence).Run(sides);
}

}  // namespace perflab::analyzer
