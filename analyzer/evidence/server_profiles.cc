#include "analyzer/evidence/server_profiles.h"

#include "analyzer/evidence/function_renames.h"
#include "formats/profiles/sampling_profilers.h"
#include "model/inspection_files.h"
#include "common/status/status.h"

namespace perflab::analyzer {
namespace {

struct Shares {
  BySide<profiles::Profile> profiles;
  profiles::CostKind cost;
  const char* source;
};

std::optional<Shares> SampledShares(const BySide<Inspected>& sides) {
  // Of a Python program, perf sees only the interpreter.
  if (auto base = sides[kBase].PythonStacks(), diff = sides[kDiff].PythonStacks(); base && diff)
    return Shares{{*std::move(base), *std::move(diff)}, profiles::kTimeNs, "Python's samples"};
  auto base = sides[kBase].SampledBy(results::kPerfTool);
  auto diff = sides[kDiff].SampledBy(results::kPerfTool);
  if (!base || !diff) return std::nullopt;
  return Shares{{*std::move(base), *std::move(diff)}, profiles::kTimeNs, "perf's samples"};
}

std::optional<Shares> CountedShares(const BySide<Inspected>& sides) {
  auto base = sides[kBase].CountedBy(results::kCallgrindTool);
  auto diff = sides[kDiff].CountedBy(results::kCallgrindTool);
  if (!base || !diff) return std::nullopt;
  return Shares{{std::move(base->profile), std::move(diff->profile)},
                profiles::kInstructions,
                "Callgrind's counts, which leave out the kernel"};
}

}  // namespace

absl::StatusOr<Profiling> TakeServerProfiles(const BySide<Inspected>& sampled,
                                             const Timings& timings, Inspector& inspector,
                                             v1::Evidence& evidence) {
  std::optional<Shares> shares = SampledShares(sampled);
  if (!shares && inspector.NoteError(sampled, results::kPerfTool, "profile by perf")) {
    ASSIGN_OR_RETURN(const BySide<Inspected> counted, inspector.Inspect({}));
    inspector.NoteError(counted, results::kCallgrindTool, "profile by Callgrind");
    shares = CountedShares(counted);
  } else if (!shares && sampled[kDiff].HasFilesOf(results::kPerfTool)) {
    evidence.add_notes("The load keeps the server too idle for perf to tell much.");
  }
  // Only waiting is then left to tell of.
  if (!shares && !timings.waiting) return Profiling();
  if (!shares) shares = {{}, profiles::kTimeNs, "the server's CPU time"};

  FollowRenames(shares->profiles[kBase], shares->profiles[kDiff]);
  for (const size_t side : {kBase, kDiff}) {
    profiles::Profile& profile = shares->profiles[side];
    const double waiting = timings.waiting ? (*timings.waiting)[side] : 0;
    profile.DistributeTime(timings.cell == nullptr ? 100 : timings.time[side] - waiting, shares->cost);
    if (!timings.waiting) continue;
    profiles::Costs& off = profile.stacks[{profiles::kOffProcessor}];
    off[profiles::kTimeNs] = off[profiles::kWaitingNs] = waiting;
  }
  const Diagnosis diagnosis = DiagnoseSamples(shares->profiles, timings);
  evidence.set_measure(timings.cell == nullptr ? "percent" : "time_ns");
  evidence.set_profile_unit(absl::StrCat(
      timings.cell == nullptr ? "% of the server's time" : "the server's ns",
      timings.cell == nullptr ? "" : (timings.is_of_launch ? " a launch" : " a request"),
      ", shared out by ", shares->source));
  return Profiling{diagnosis, {std::move(shares->profiles), profiles::kTimeNs, diagnosis.sign}};
}

}  // namespace perflab::analyzer
