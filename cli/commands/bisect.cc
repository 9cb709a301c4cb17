#include <array>
#include "absl/strings/str_join.h"
#include "absl/time/clock.h"
#include "analyzer/matrix/evidence.h"
#include "analyzer/matrix/options.h"
#include "analyzer/report/cell_text.h"
#include "analyzer/report/investigation.h"
#include "cli/commands/commands.h"
#include "cli/lab/chosen_lab.h"
#include "cli/lab/push.h"
#include "cli/parts/bisection_display.h"
#include "cli/parts/console.h"
#include "cli/parts/progress.h"
#include "cli/parts/project_file.h"
#include "cli/parts/words.h"
#include "cli/parts/work_flags.h"
#include "common/config/settings.h"
#include "common/git/git.h"
#include "common/results/alerts.h"
#include "common/results/backoff.h"
#include "common/results/fetching.h"
#include "common/status/exit_code.h"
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

void WriteChanges(const v1::Investigation& ended, const output::Destination& destination) {
  if (destination.for_people()) {
    output::Page page = destination.NewPage();
    analyzer::WriteConclusion(ended.conclusion(), page);
    return;
  }
  output::Sheet sheet(destination, {{"culprit"},
                                    {"first_revision"},
                                    {"last_revision"},
                                    {"ratio"},
                                    {"benchmark"},
                                    {"metric"},
                                    {"machine"},
                                    {"configuration"},
                                    {"series"},
                                    {"author"},
                                    {"subject"},
                                    {"reason"}});
  for (const v1::Change& change : ended.conclusion().changes()) {
    const v1::Movement& series = change.movements(0);
    sheet.Add({{change.culprit().id()},
               {change.range().first()},
               {change.range().last()},
               {output::ValueIf(change.has_ratio(), change.ratio())},
               {series.subject().benchmark()},
               {series.subject().metric()},
               {series.machine()},
               {series.configuration()},
               {static_cast<uint64_t>(change.movements_size())},
               {change.culprit().author()},
               {change.culprit().subject()},
               {change.reason()}});
  }
  sheet.Finish();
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
        lab.controller().Call(&TrackingStub::StartInvestigation, asked, rpc::kBulkCall);
    if (!results::IsFailedFetch(started.status())) return started;
    if (absl::Now() - first > kPatience) return Failure("gave up: ", started.status().message());
    if (failures == 1) Warn(absl::StrCat(started.status().message(), "\nIt is trying again."));
    absl::SleepFor(results::Backoff(failures, absl::Seconds(1), kPatience));
  }
}

class BisectCommand : public Command {
 public:
  Usage Describe() override {
    const Flags own = {
        {"--good", "REV", "The older revision", &good_},
        {"--bad", "REV", "The newer one", &bad_},
        {"--alert", "ID", "Investigate an alert again, in place of --good and --bad", &alert_},
        {"--suspect", "REV", "Test this commit first; may be repeated", &suspects_},
        {"-t,--threshold", "SIZE", "The smallest change worth finding: 5%, 10ms", &threshold_},
        {"-n,--noise", "SIZE", "A smaller change in a time is Noise", &noise_},
        {"--metric", "GLOB", "Only these metrics; may be repeated", &metrics_},
        {"--budget", "TIME", "Stop after this much machine time (default: 4h)", &budget_},
        {"--no-evidence", "", "Run no profiler; with --good, CSV and JSON imply it", &no_evidence_},
        {"--project", "NAME", "Use the perflab.toml that the lab has stored for it", &project_},
        {"--local", "", "Measure on this machine, with no lab", &local_},
        {"--detach", "", "Leave it running", &detach_},
        {"--attach", "ID", "Wait for an investigation, or show one that has ended", &attach_},
        {"--cancel", "ID", "Stop an investigation", &cancel_},
        {"--list", "", "List the investigations of --project", &list_}};
    return {"bisect",
            "Find the commits that changed a benchmark, and show what they did",
            {"perflab bisect --good v1.0 --bad main --filter 'BM_Sort*'",
             "perflab bisect --alert 7 --suspect 1a2b3c4"},
            own + work_.flags() + format_.flags() + connection_.flags()};
  }

  absl::StatusOr<int> Run() override {
    ASSIGN_OR_RETURN(const output::Destination destination, format_.Destination());
    const bool ranged = !good_.empty() || !bad_.empty();
    if (std::ranges::count(std::array{ranged, alert_ != 0, attach_ != 0, cancel_ != 0, list_},
                           true) != 1 ||
        good_.empty() != bad_.empty())
      return BadInput(
          "give --good REV and --bad REV, or else one of --alert, --attach, --cancel and --list");
    if (local_ && (!ranged || detach_))
      return BadInput("--local takes --good and --bad, and no --detach");
    ASSIGN_OR_RETURN(const v1::RunRequest work, work_.Request());
    if (!ranged && (work.ByteSizeLong() > 0 || !metrics_.empty())) {
      return BadInput("flags that choose what to measure go with --good and --bad; an alert ",
                      "brings its own series and thresholds");
    }
    v1::Investigation asked;
    if (ranged) {
      ASSIGN_OR_RETURN(*asked.mutable_request(), Request());
    }
    ASSIGN_OR_RETURN(const ChosenLab chosen, ChosenLab::Open(connection_, local_));
    chosen.StartInvestigating();
    const Client& lab = chosen.client();
    if (list_) return List(lab, destination);
    if (cancel_ != 0) {
      ASSIGN_OR_RETURN(const auto stopped, Cancel(lab, cancel_));
      Say("Investigation ", cancel_, ": ", results::WordOf(stopped.state()), ".");
      return kExitDone;
    }
    if (attach_ != 0) return Finish(lab, attach_, destination);
    asked.set_skip_evidence(no_evidence_ || (ranged && !destination.for_people()));
    ASSIGN_OR_RETURN(const uint64_t id, Start(lab, std::move(asked)));
    if (!detach_) return Finish(lab, id, destination);
    WriteId(id, destination);
    Say("Wait for it with `perflab bisect --attach ", id, "`.");
    return kExitDone;
  }

 private:
  absl::StatusOr<v1::RunRequest> Request() const {
    ASSIGN_OR_RETURN(v1::RunRequest request, work_.Request());
    if (work_.rounds > 0 && work_.rounds < analyzer::kFewestRounds)
      return BadInput("under ", analyzer::kFewestRounds,
                      " rounds nothing is conclusive; leave out --rounds");
    v1::Criteria& criteria = *request.mutable_criteria();
    ASSIGN_OR_RETURN(*criteria.mutable_threshold(),
                     At("--threshold", config::ParseThreshold(threshold_)));
    ASSIGN_OR_RETURN(*criteria.mutable_noise(), At("--noise", config::ParseThreshold(noise_)));
    criteria.mutable_metrics()->Assign(metrics_.begin(), metrics_.end());
    request.set_layouts(true);
    for (const std::string& name : {good_, bad_})
      request.add_arms()->mutable_revision()->set_name(text::ValidUtf8(name));
    ASSIGN_OR_RETURN(*request.mutable_config(), connection_.LoadConfig(work_.config, project_));
    *criteria.mutable_rules() = config::DirectionRules(request.config().settings().rules());
    return request;
  }

  absl::StatusOr<uint64_t> Start(const Client& lab, v1::Investigation asked) const {
    asked.set_alert_id(alert_);
    if (!budget_.empty()) {
      ASSIGN_OR_RETURN(const absl::Duration budget, ParseTime("--budget", budget_));
      *asked.mutable_budget() = results::ToProto(budget);
    }
    const v1::Repository& repository = asked.request().config().repository();
    for (const std::string& name : suspects_) {
      const git::Git git(repository.location());
      asked.add_suspects(
          text::ValidUtf8(repository.pushed() ? git.FindCommit(name).value_or(name) : name));
    }
    if (alert_ == 0)
      RETURN_IF_ERROR(
          PushRevisions(lab.controller(), /*with_history=*/true, *asked.mutable_request()));
    RETURN_IF_ERROR(lab.FindAnalyzer().status());
    ASSIGN_OR_RETURN(const v1::Investigation started, StartOnceFetched(lab, asked));
    Say("Investigation ", started.id(), " has started.");
    return started.id();
  }

  static absl::StatusOr<v1::Investigation> Cancel(const Client& lab, uint64_t id) {
    return lab.controller().Call(&TrackingStub::CancelInvestigation, InvestigationIdOf(id));
  }

  absl::StatusOr<v1::Investigation> Wait(const Client& lab, uint64_t id) const {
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
    if (attach_ == 0 && system::WaitForStop(absl::ZeroDuration())) return Cancel(lab, id);
    if (absl::IsNotFound(followed)) return followed;
    return absl::UnavailableError(absl::StrCat(followed.message(), "\nThe investigation goes on; ",
                                               "`perflab bisect --attach ", id,
                                               "` waits for it again."));
  }

  absl::StatusOr<int> Finish(const Client& lab, uint64_t id,
                             const output::Destination& destination) const {
    ASSIGN_OR_RETURN(const v1::Investigation ended, Wait(lab, id));
    const v1::Conclusion& conclusion = ended.conclusion();
    ASSIGN_OR_RETURN(const bool lab_failed, ReportLabFailures(lab, ended));
    if (ended.state() == v1::STATE_FAILED && !ended.problem().empty()) {
      WriteChanges(ended, destination);
      return Failure("investigation ", id, " gave up: ", ended.problem());
    }
    // No machine or no benchmark matches what was asked.
    if (ended.state() == v1::STATE_FAILED && !lab_failed && conclusion.changes().empty() &&
        ended.experiments_size() == 1)
      return NotFound(conclusion.summary(), "; check --filter, --metric and --on");
    if (ended.state() == v1::STATE_CANCELLED) {
      Say("Investigation ", id, " was cancelled.");
    } else if (conclusion.confirmation() == v1::CONFIRMATION_REFUTED) {
      Say("Nothing changed: ", conclusion.summary(), ".");
    } else if (conclusion.confirmation() == v1::CONFIRMATION_IMPOSSIBLE) {
      Say("Undecided: ", conclusion.summary(), ".");
    }
    if (destination.for_people()) Say();
    WriteChanges(ended, destination);
    return lab_failed || ended.state() == v1::STATE_CANCELLED ? kExitLabFailure : kExitDone;
  }

  absl::StatusOr<int> List(const Client& lab, const output::Destination& destination) const {
    if (project_.empty()) return BadInput("--list needs --project");
    v1::ListInvestigationsRequest request;
    request.set_project(project_);
    request.set_ended(true);
    output::Sheet sheet(destination, {{"id", "Id"},
                                      {"created", "Created"},
                                      {"creator", "By"},
                                      {"alert", "Alert"},
                                      {"state", "State"},
                                      {"runs", "Runs"},
                                      {"culprits", "Culprits"},
                                      {"summary", "Summary"}});
    RETURN_IF_ERROR(
        lab.controller().Pages(&TrackingStub::ListInvestigations, request, [&](const auto& page) {
          for (const v1::Investigation& one : page.investigations()) {
            std::vector<std::string> culprits;
            for (const v1::Change& change : one.conclusion().changes()) {
              if (change.has_culprit()) culprits.push_back(results::ShortId(change.culprit().id()));
            }
            sheet.Add({{one.id()},
                       TimeField(results::FromProto(one.create_time())),
                       {one.creator()},
                       {output::ValueIf(one.alert_id() != 0, one.alert_id())},
                       {results::WordOf(one.state())},
                       {static_cast<uint64_t>(one.experiments_size())},
                       {absl::StrJoin(culprits, " ")},
                       {one.conclusion().summary()}});
          }
          return true;
        }));
    sheet.Finish();
    return kExitDone;
  }

  WorkFlags work_;
  FormatFlag format_;
  ConnectionFlag connection_;
  std::string good_;
  std::string bad_;
  std::string project_;
  std::string budget_;
  std::string threshold_ = "5%";
  std::string noise_ = "0.3ns";
  std::vector<std::string> suspects_;
  std::vector<std::string> metrics_;
  uint64_t alert_ = 0;
  uint64_t attach_ = 0;
  uint64_t cancel_ = 0;
  bool no_evidence_ = false;
  bool local_ = false;
  bool detach_ = false;
  bool list_ = false;
};

}  // namespace

std::unique_ptr<Command> NewBisect() { return std::make_unique<BisectCommand>(); }

}  // namespace perflab::cli
