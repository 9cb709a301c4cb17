#include "analyzer/evidence/server_profiles.h"

#include "analyzer/evidence/function_renames.h"
#include "common/status/status.h"
#include "formats/profiles/sampling_profilers.h"
#include "model/inspection_files.h"

namespace perflab::analyzer {
namespace {

struct ServerProfiles {
  BySide<profiles::Profile> profiles;
  profiles::CostKind cost;
  const char* source;
};

std::optional<ServerProfiles> SampledServerProfiles(const BySide<InspectionFiles>& sides) {
  // Of a Python program, perf sees only the interpreter.
  if (auto base = sides[kBase].PythonStacks(), diff = sides[kDiff].PythonStacks(); base && diff)
    return ServerProfiles{
        {*std::move(base), *std::move(diff)}, profiles::kTimeNs, "Python's samples"};
  auto base = sides[kBase].SampledBy(model::kPerfTool);
  auto diff = sides[kDiff].SampledBy(model::kPerfTool);
  if (!base || !diff) return std::nullopt;
  return ServerProfiles{{*std::move(base), *std::move(diff)}, profiles::kTimeNs, "perf's samples"};
}

std::optional<ServerProfiles> CountedServerProfiles(const BySide<InspectionFiles>& sides) {
  auto base = sides[kBase].CountedBy(model::kCallgrindTool);
  auto diff = sides[kDiff].CountedBy(model::kCallgrindTool);
  if (!base || !diff) return std::nullopt;
  return ServerProfiles{{std::move(base->profile), std::move(diff->profile)},
                        profiles::kInstructions,
                        "Callgrind's counts, which leave out the kernel"};
}

const char* ServerUnitOf(const Timings& timings) {
  if (timings.cell == nullptr) return "% of the server's time";
  return timings.is_of_launch ? "the server's ns a launch" : "the server's ns a request";
}

}  // namespace

absl::StatusOr<ChosenProfiles> ChooseServerProfiles(const BySide<InspectionFiles>& sampled,
                                                    const Timings& timings, Inspector& inspector,
                                                    v1::Evidence& evidence) {
  std::optional<ServerProfiles> server = SampledServerProfiles(sampled);
  if (!server && inspector.NoteError(sampled, model::kPerfTool, "profile by perf")) {
    ASSIGN_OR_RETURN(const BySide<InspectionFiles> counted, inspector.Inspect({}));
    inspector.NoteError(counted, model::kCallgrindTool, "profile by Callgrind");
    server = CountedServerProfiles(counted);
  } else if (!server && sampled[kDiff].HasFilesOf(model::kPerfTool)) {
    evidence.add_notes("The load keeps the server too idle for perf to tell much.");
  }
  // Without a profile, there is only waiting to report.
  if (!server && !timings.waiting) return ChosenProfiles();
  if (!server) server = {{}, profiles::kTimeNs, "the server's CPU time"};

  ApplyFunctionRenames(server->profiles[kBase], server->profiles[kDiff]);
  for (const size_t side : {kBase, kDiff}) {
    profiles::Profile& profile = server->profiles[side];
    const double waiting = timings.waiting ? (*timings.waiting)[side] : 0;
    profile.DistributeTime(timings.cell == nullptr ? 100 : timings.time[side] - waiting,
                           server->cost);
    if (!timings.waiting) continue;
    profiles::Costs& off = profile.stacks[{profiles::kOffProcessor}];
    off[profiles::kTimeNs] = off[profiles::kWaitingNs] = waiting;
  }
  const Diagnosis diagnosis = DiagnoseSamples(server->profiles, timings);
  evidence.set_measure(timings.cell == nullptr ? "percent" : "time_ns");
  evidence.set_profile_unit(
      absl::StrCat(ServerUnitOf(timings), ", shared out by ", server->source));
  return ChosenProfiles{diagnosis,
                        {std::move(server->profiles), profiles::kTimeNs, diagnosis.sign}};
}

}  // namespace perflab::analyzer
