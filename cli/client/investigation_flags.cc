#include "cli/client/investigation_flags.h"

#include "analyzer/html/standalone_page.h"
#include "analyzer/matrix/cell_values.h"
#include "analyzer/report/investigation_report.h"
#include "cli/client/evidence_files.h"
#include "cli/client/investigations.h"
#include "cli/command_line/flag_values.h"
#include "cli/display/conclusion_sheet.h"
#include "cli/project/project_file.h"
#include "common/protocol/time.h"
#include "common/system/files.h"
#include "common/text/escape.h"
#include "config/settings.h"

namespace perflab::cli {
namespace {

std::vector<v1::Evidence*> EvidenceOf(v1::Conclusion& conclusion) {
  std::vector<v1::Evidence*> all;
  for (v1::Evidence& one : *conclusion.mutable_explanations()) all.push_back(&one);
  for (v1::Change& change : *conclusion.mutable_changes()) {
    if (change.has_evidence()) all.push_back(change.mutable_evidence());
  }
  return all;
}

}  // namespace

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
  ASSIGN_OR_RETURN(destination_, format_.DestinationAllowingHtml());
  RETURN_IF_ERROR(work.Request().status());
  // Now, so that a long search is not wasted.
  return output_.empty() ? absl::OkStatus() : WithContext("--output", system::MakeFolder(output_));
}

bool InvestigationFlags::chooses_work() const {
  return work.Request()->ByteSizeLong() > 0 || !metrics_.empty();
}

absl::Status InvestigationFlags::ApplyTo(v1::RunRequest& request) const {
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
  ASSIGN_OR_RETURN(*criteria.mutable_noise(),
                   WithContext("--noise", config::ParseThreshold(noise_)));
  if (!metrics_.empty()) criteria.mutable_metrics()->Assign(metrics_.begin(), metrics_.end());
  return absl::OkStatus();
}

absl::StatusOr<v1::RunRequest> InvestigationFlags::Request() const {
  v1::RunRequest request;
  RETURN_IF_ERROR(ApplyTo(request));
  ASSIGN_OR_RETURN(*request.mutable_config(), connection.LoadConfig(work.config, project));
  if (local) GenerateLoadLocally(*request.mutable_config());
  *request.mutable_criteria()->mutable_rules() =
      config::DirectionRules(request.config().settings().rules());
  return request;
}

absl::StatusOr<uint64_t> InvestigationFlags::Start(const LabClient& lab,
                                                   v1::Investigation asked) const {
  if (!budget_.empty()) {
    ASSIGN_OR_RETURN(const absl::Duration budget, ParseDuration("--budget", budget_));
    *asked.mutable_budget() = protocol::ToProto(budget);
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

absl::Status InvestigationFlags::Show(const LabClient& lab, v1::Investigation ended) const {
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

absl::StatusOr<int> InvestigationFlags::Finish(const LabClient& lab, uint64_t id) const {
  ASSIGN_OR_RETURN(const v1::Investigation ended,
                   WaitForInvestigation(lab, id, /*cancel_on_stop=*/attach == 0));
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
