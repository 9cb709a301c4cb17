#include <array>
#include "absl/strings/str_join.h"
#include "cli/client/chosen_lab.h"
#include "cli/client/investigation_flags.h"
#include "cli/client/investigations.h"
#include "cli/client/push_revisions.h"
#include "cli/commands/commands.h"
#include "common/git/git.h"
#include "common/text/escape.h"
#include "model/alert_queries.h"
#include "model/display_text.h"

namespace perflab::cli {
namespace {

std::vector<output::Field> InvestigationFields(const v1::Investigation& investigation) {
  std::vector<std::string> culprits;
  for (const v1::Change& change : investigation.conclusion().changes()) {
    if (change.has_culprit()) culprits.push_back(model::ShortId(change.culprit().id()));
  }
  return {{investigation.id()},
          TimeField(investigation.create_time()),
          {investigation.creator()},
          {output::ValueIf(investigation.alert_id() != 0, investigation.alert_id())},
          {model::EnumText(investigation.state())},
          {static_cast<uint64_t>(investigation.experiments_size())},
          {absl::StrJoin(culprits, " ")},
          {investigation.conclusion().summary()}};
}

class BisectCommand : public Command {
 public:
  explicit BisectCommand(LocalLabStarter start_local_lab) : start_local_lab_(start_local_lab) {}

  Usage Describe() override {
    const Flags own = {
        {"--good", "REV", "The older revision", &good_},
        {"--bad", "REV", "The newer one", &bad_},
        {"--alert", "ID", "Investigate an alert again, in place of --good and --bad", &alert_},
        {"--suspect", "REV", "Test this commit first; may be repeated", &suspects_},
        {"--sweep", "", "Measure the whole range in parts, to find a loss that a gain hides",
         &sweep_},
        {"--no-evidence", "", "Run no profiler; with --good, CSV and JSON imply it", &no_evidence_},
        {"--detach", "", "Leave it running", &detach_},
        {"--cancel", "ID", "Stop an investigation", &cancel_},
        {"--list", "", "List the investigations of --project", &list_}};
    return {"bisect",
            "Find the commits that changed a benchmark, and show what they did",
            {"perflab bisect --good v1.0 --bad main --filter 'BM_Sort*'",
             "perflab bisect --alert 7 --suspect 1a2b3c4"},
            own + flags_.flags()};
  }

  absl::StatusOr<int> Run() override {
    RETURN_IF_ERROR(flags_.Prepare());
    const bool has_range = !good_.empty() || !bad_.empty();
    const std::array actions = {has_range, alert_ != 0, flags_.attach != 0, cancel_ != 0, list_};
    if (std::ranges::count(actions, true) != 1 || good_.empty() != bad_.empty())
      return BadInput(
          "give --good REV and --bad REV, or else one of --alert, --attach, --cancel and --list");
    if (flags_.local && (!has_range || detach_))
      return BadInput("--local takes --good and --bad, and no --detach");
    if (!has_range && (flags_.chooses_work() || sweep_)) {
      return BadInput("flags that choose what to measure go with --good and --bad; an alert ",
                      "brings its own series and thresholds");
    }
    v1::Investigation asked;
    if (has_range) {
      ASSIGN_OR_RETURN(*asked.mutable_request(), flags_.Request());
      asked.mutable_request()->set_layouts(true);
      for (const std::string& name : {good_, bad_})
        asked.mutable_request()->add_arms()->mutable_revision()->set_name(text::ValidUtf8(name));
    }
    ASSIGN_OR_RETURN(const ChosenLab chosen,
                     ChosenLab::Open(flags_.connection, flags_.local, start_local_lab_));
    chosen.StartInvestigating();
    const LabClient& lab = chosen.client();
    if (list_) return List(lab, flags_.destination());
    if (cancel_ != 0) {
      ASSIGN_OR_RETURN(const auto stopped, CancelInvestigation(lab, cancel_));
      Say("Investigation ", cancel_, ": ", model::EnumText(stopped.state()), ".");
      return kExitDone;
    }
    if (flags_.attach != 0) return flags_.Finish(lab, flags_.attach);
    asked.set_skip_evidence(no_evidence_ || (has_range && !flags_.shows_evidence()));
    ASSIGN_OR_RETURN(const uint64_t id, Start(lab, std::move(asked)));
    if (!detach_) return flags_.Finish(lab, id);
    WriteId(id, flags_.destination());
    Say("Wait for it with `perflab bisect --attach ", id, "`.");
    return kExitDone;
  }

 private:
  absl::StatusOr<uint64_t> Start(const LabClient& lab, v1::Investigation asked) const {
    asked.set_alert_id(alert_);
    asked.set_sweep(sweep_);
    const v1::Repository& repository = asked.request().config().repository();
    for (const std::string& name : suspects_) {
      const git::Git git(repository.location());
      asked.add_suspects(
          text::ValidUtf8(repository.pushed() ? git.FindCommit(name).value_or(name) : name));
    }
    if (alert_ == 0)
      RETURN_IF_ERROR(
          PushRevisions(lab.controller(), /*with_history=*/true, *asked.mutable_request()));
    return flags_.Start(lab, std::move(asked));
  }

  absl::StatusOr<int> List(const LabClient& lab, const output::Destination& destination) const {
    if (flags_.project.empty()) return BadInput("--list needs --project");
    v1::ListInvestigationsRequest request;
    request.set_project(flags_.project);
    request.set_ended(true);
    output::Sheet sheet(destination, {{"id", "Id"},
                                      {"created", "Created"},
                                      {"creator", "By"},
                                      {"alert", "Alert"},
                                      {"state", "State"},
                                      {"runs", "Runs"},
                                      {"culprits", "Culprits"},
                                      {"summary", "Summary"}});
    RETURN_IF_ERROR(lab.controller().ForEachPage(
        &TrackingStub::ListInvestigations, request, [&](const auto& page) {
          for (const v1::Investigation& one : page.investigations()) {
            sheet.Add(InvestigationFields(one));
          }
          return true;
        }));
    sheet.Finish();
    return kExitDone;
  }

  LocalLabStarter start_local_lab_;
  InvestigationFlags flags_;
  std::string good_;
  std::string bad_;
  std::vector<std::string> suspects_;
  uint64_t alert_ = 0;
  uint64_t cancel_ = 0;
  bool sweep_ = false;
  bool no_evidence_ = false;
  bool detach_ = false;
  bool list_ = false;
};

}  // namespace

std::unique_ptr<Command> NewBisect(LocalLabStarter start_local_lab) {
  return std::make_unique<BisectCommand>(start_local_lab);
}

}  // namespace perflab::cli
