#include "cli/client/investigation_flags.h"

#include "absl/time/clock.h"
#include "analyzer/matrix/cell_values.h"
#include "analyzer/report/evidence_report.h"
#include "analyzer/report/investigation_report.h"
#include "analyzer/html/standalone_page.h"
#include "cli/display/investigation_progress.h"
#include "cli/display/conclusion_sheet.h"
#include "cli/display/run_progress.h"
#include "cli/project/project_file.h"
#include "cli/command_line/flag_values.h"
#include "config/settings.h"
#include "common/protocol/backoff.h"
#include "model/fetch_error.h"
#include "common/protocol/time.h"
#include "common/system/files.h"
#include "common/system/stop.h"
#include "common/text/escape.h"

namespace perflab::cli {
namespace {

constexpr absl::Duration kBetweenLooks = absl::Milliseconds(250);

v1::InvestigationId InvestigationIdOf(uint64_t id) {
  v1::InvestigationId named;
  named.set_id(id);
  return named;
}

// Gives true if the lab itself let one of its runs down, as opposed to a commit's commands.
absl::StatusOr<bool> ReportLabFailures(const Client& lab, const v1::Investigation& ended) {
  const bool undecided = std::ranges::any_of(ended.conclusion().changes(),
                                             [](const auto& one) { return !one.has_culprit(); });
  bool failed = false;
  for (const v1::Experiment& experiment : ended.experiments()) {
    if (experiment.run_id() == 0 || !(undecided || experiment.aim() == v1::Experiment::AIM_CONFIRM))
      continue;
    ASSIGN_OR_RETURN(const v1::Run run, lab.GetRun(experiment.run_id()));
    const bool lab_at_fault = std::ranges::any_of(run.jobs(), [](const v1::Job& job) {
      return job.state() == v1::STATE_FAILED && job.failures().empty();
    });
    if (lab_at_fault || experiment.aim() == v1::Experiment::AIM_CONFIRM)
      failed = ReportFailures(run) > 0 || failed;
  }
  return failed;
}

absl::StatusOr<v1::Investigation> StartOnceFetched(const Client& lab,
                                                   const v1::Investigation& asked) {
  constexpr absl::Duration kPatience = absl::Seconds(30);
  const absl::Time first = absl::Now();
  for (uint32_t failures = 1;; ++failures) {
    absl::StatusOr<v1::Investigation> started =
        lab.controller().Call(&TrackingStub::StartInvestigation, asked, rpc::kBulkCallTimeout);
    if (!results::IsFetchError(started.status())) return started;
    if (absl::Now() - first > kPatience) return Failure("gave up: ", started.status().message());
    if (failures == 1) Warn(absl::StrCat(started.status().message(), "\nIt is trying again."));
    absl::SleepFor(results::Backoff(failures, absl::Seconds(1), kPatience));
  }
}

// A file's name comes from whatever a lab machine ran.
absl::StatusOr<std::filesystem::path> PathUnder(const std::filesystem::path& folder,
                                                const std::string& name) {
  const std::filesystem::path relative = std::filesystem::path(name).lexically_normal();
  if (relative.has_root_path() || !relative.has_filename() || *relative.begin() == "..")
    return Failure("the lab sent a file named ", text::Quoted(name),
                   ", which leads out of the folder");
  return folder / relative;
}

std::vector<v1::Evidence*> EvidenceOf(v1::Conclusion& conclusion) {
  std::vector<v1::Evidence*> all;
  for (v1::Evidence& one : *conclusion.mutable_explanations()) all.push_back(&one);
  for (v1::Change& change : *conclusion.mutable_changes()) {
    if (change.has_evidence()) all.push_back(change.mutable_evidence());
  }
  return all;
}

absl::Status SaveEvidence(const Client& lab, const v1::Evidence& evidence,
                          const std::filesystem::path& folder) {
  RETURN_IF_ERROR(system::MakeFolder(folder));
  for (const bool of_diff : {false, true}) {
    if (evidence.calls().nodes().empty()) break;
    RETURN_IF_ERROR(system::WriteUsersFile(folder / (of_diff ? "diff.folded" : "base.folded"),
                                           analyzer::CollapsedStacks(evidence.calls(), of_diff)));
  }
  for (const uint64_t run : evidence.runs())
    RETURN_IF_ERROR(SaveRunFiles(lab, run, folder).status());
  Say("The profiles of ", text::Printable(evidence.benchmark()), " are in ", folder.string(), ".");
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<v1::Investigation> CancelInvestigation(const Client& lab, uint64_t id) {
  return lab.controller().Call(&TrackingStub::CancelInvestigation, InvestigationIdOf(id));
}

absl::StatusOr<std::map<std::string, uint64_t>> SaveRunFiles(const Client& lab, uint64_t run,
                                                             const std::filesystem::path& folder) {
  std::map<std::string, std::string> files;
  RETURN_IF_ERROR(lab.controller().Read(&ControllerStub::ReadFiles, RunIdOf(run),
                                        *lab.controller().NewContext(rpc::kBulkCallTimeout),
                                        [&](const v1::FilePiece& piece) {
                                          files[piece.path()] += piece.data();
                                          return absl::OkStatus();
                                        }));
  std::map<std::string, uint64_t> saved;
  for (const auto& [name, bytes] : files) {
    ASSIGN_OR_RETURN(const std::filesystem::path path, PathUnder(folder, name));
    RETURN_IF_ERROR(system::MakeFolder(path.parent_path()));
    RETURN_IF_ERROR(system::WriteUsersFile(path, bytes));
    saved[path.string()] = bytes.size();
  }
  return saved;
}

Flags InvestigationFlags::flags() {
  return Flags{
             {"-t,--threshold", "SIZE", kThresholdHelp, &threshold_},
             {"-n,--noise", "SIZE", "A smaller change in a time is Noise", &noise_},
             {"--metric", "GLOB", "Only these metrics; may be repeated", &metrics_},
             {"--budget", "TIME", "Stop after this much machine time (default: 4h)", &budget_},
             {"-o,--output", "DIR", "Save the profiles here, also as stacks for speedscope",
              &output_},
             {"--project", "NAME", "Use the perflab.toml that the lab has stored for it", &project},
             {"--local", "", "Measure on this machine, with no lab", &local},
             {"--attach", "ID", "Wait for an investigation, or show one that has ended", &attach}} +
         work.flags() + format_.flags("html, ") + connection.flags();
}

absl::Status InvestigationFlags::Prepare() {
  ASSIGN_OR_RETURN(destination_, (format_.IsHtml() ? FormatFlag() : format_).Destination());
  RETURN_IF_ERROR(work.Request().status());
  // Now, so that a long search is not wasted.
  return output_.empty() ? absl::OkStatus() : WithContext("--output", system::MakeFolder(output_));
}

bool InvestigationFlags::chooses_work() const {
  return work.Request()->ByteSizeLong() > 0 || !metrics_.empty();
}

absl::Status InvestigationFlags::Narrow(v1::RunRequest& request) const {
  ASSIGN_OR_RETURN(const v1::RunRequest given, work.Request());
  if (work.rounds > 0 && work.rounds < analyzer::kFewestRounds &&
      given.measure() != v1::MEASURE_INSTRUCTIONS)
    return BadInput("under ", analyzer::kFewestRounds,
                    " rounds nothing is conclusive; leave out --rounds");
  if (!given.filters().empty()) request.clear_filters();
  if (!given.suites().empty()) request.clear_suites();
  if (!given.configurations().empty()) request.clear_configurations();
  request.MergeFrom(given);
  v1::Criteria& criteria = *request.mutable_criteria();
  if (!threshold_.empty()) {
    ASSIGN_OR_RETURN(*criteria.mutable_threshold(),
                     WithContext("--threshold", config::ParseThreshold(threshold_)));
  }
  ASSIGN_OR_RETURN(*criteria.mutable_noise(), WithContext("--noise", config::ParseThreshold(noise_)));
  if (!metrics_.empty()) criteria.mutable_metrics()->Assign(metrics_.begin(), metrics_.end());
  return absl::OkStatus();
}

absl::StatusOr<v1::RunRequest> InvestigationFlags::Request() const {
  v1::RunRequest request;
  RETURN_IF_ERROR(Narrow(request));
  ASSIGN_OR_RETURN(*request.mutable_config(), connection.LoadConfig(work.config, project));
  if (local) MakeLoadHere(*request.mutable_config());
  *request.mutable_criteria()->mutable_rules() =
      config::DirectionRules(request.config().settings().rules());
  return request;
}

absl::StatusOr<uint64_t> InvestigationFlags::Start(const Client& lab,
                                                   v1::Investigation asked) const {
  if (!budget_.empty()) {
    ASSIGN_OR_RETURN(const absl::Duration budget, ParseTime("--budget", budget_));
    *asked.mutable_budget() = results::ToProto(budget);
  }
  RETURN_IF_ERROR(lab.FindAnalyzer().status());
  ASSIGN_OR_RETURN(const v1::Investigation started, StartOnceFetched(lab, asked));
  if (started.explain() != asked.explain() || started.sweep() != asked.sweep()) {
    RETURN_IF_ERROR(CancelInvestigation(lab, started.id()).status());
    return Failure("the lab's controller is too old for that; upgrade it");
  }
  Say("Investigation ", started.id(), " has started.");
  return started.id();
}

absl::StatusOr<v1::Investigation> InvestigationFlags::Wait(const Client& lab, uint64_t id) const {
  system::CatchStopSignals();
  v1::Investigation now;
  BisectionDisplay display;
  absl::Status followed = lab.KeepFollowing([&](grpc::ClientContext&) {
    do {
      ASSIGN_OR_RETURN(
          now, lab.controller().Call(&TrackingStub::GetInvestigation, InvestigationIdOf(id)));
      display.Show(now);
      if (now.state() != v1::STATE_RUNNING) return absl::OkStatus();
    } while (!system::WaitForStop(kBetweenLooks));
    return absl::CancelledError("stopped");
  });
  if (followed.ok()) return now;
  if (attach == 0 && system::WaitForStop(absl::ZeroDuration())) return CancelInvestigation(lab, id);
  if (absl::IsNotFound(followed)) return followed;
  return absl::UnavailableError(absl::StrCat(followed.message(), "\nThe investigation goes on; ",
                                             "`perflab ", now.explain() ? "explain" : "bisect",
                                             " --attach ", id, "` waits for it again."));
}

absl::Status InvestigationFlags::Show(const Client& lab, v1::Investigation ended) const {
  const std::vector<v1::Evidence*> all = EvidenceOf(*ended.mutable_conclusion());
  for (size_t at = 0; at < all.size(); ++at) {
    const std::filesystem::path folder = output_;
    if (!output_.empty())
      RETURN_IF_ERROR(
          SaveEvidence(lab, *all[at], all.size() == 1 ? folder : folder / absl::StrCat(at + 1)));
    // This lab is gone before anyone could download from it.
    if (local) all[at]->clear_runs();
  }
  if (local && output_.empty() && !all.empty()) Say("With --output DIR, the profiles are kept.");
  if (format_.IsHtml()) {
    *destination_.out << analyzer::StandalonePage(ended);
  } else if (destination_.for_people()) {
    Say();
    output::Page page = destination_.NewPage();
    analyzer::WriteConclusion(ended.conclusion(), page);
  } else {
    for (const v1::Evidence& one : ended.conclusion().explanations()) {
      Say(text::Printable(one.summary()));
      for (const std::string& note : one.notes()) Say(text::Printable(note));
    }
    WriteConclusionRows(ended, destination_);
  }
  return absl::OkStatus();
}

absl::StatusOr<int> InvestigationFlags::Finish(const Client& lab, uint64_t id) const {
  ASSIGN_OR_RETURN(const v1::Investigation ended, Wait(lab, id));
  const v1::Conclusion& conclusion = ended.conclusion();
  ASSIGN_OR_RETURN(const bool lab_failed, ReportLabFailures(lab, ended));
  if (ended.state() == v1::STATE_FAILED && !ended.problem().empty()) {
    RETURN_IF_ERROR(Show(lab, ended));
    return Failure("investigation ", id, " gave up: ", ended.problem());
  }
  // No machine or no benchmark matches what was asked.
  if (ended.state() == v1::STATE_FAILED && !lab_failed && conclusion.changes().empty() &&
      ended.experiments_size() == 1)
    return NotFound(conclusion.summary(), "; check --filter, --metric and --on");
  if (ended.state() == v1::STATE_CANCELLED) {
    Say("Investigation ", id, " was cancelled.");
  } else if (conclusion.confirmation() == v1::CONFIRMATION_IMPOSSIBLE) {
    Say("Undecided: ", conclusion.summary(), ".");
  } else if (ended.explain() || ended.sweep()) {
    Say("Result: ", conclusion.summary(), ".");
  } else if (conclusion.confirmation() == v1::CONFIRMATION_REFUTED) {
    Say("Nothing changed: ", conclusion.summary(), ".");
  }
  RETURN_IF_ERROR(Show(lab, ended));
  return lab_failed || ended.state() == v1::STATE_CANCELLED ? kExitLabFailure : kExitDone;
}

}  // namespace perflab::cli
