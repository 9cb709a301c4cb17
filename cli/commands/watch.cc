#include "cli/client/connection_flag.h"
#include "cli/command_line/console.h"
#include "cli/command_line/flag_values.h"
#include "cli/command_line/work_flags.h"
#include "cli/commands/commands.h"
#include "cli/project/project_file.h"
#include "cli/project/repository_urls.h"
#include "model/alert_queries.h"

namespace perflab::cli {
namespace {

void WriteWatches(const v1::Tracked& tracked, const output::Destination& destination) {
  output::Sheet sheet(destination, {{"branch", "Branch"},
                                    {"tip", "Newest"},
                                    {"platform", "Platform"},
                                    {"revision", "Last given"},
                                    {"run", "Run", output::Align::kRight},
                                    {"behind_since", "Behind since"},
                                    {"problem", "Problem"}});
  for (const v1::Branch& branch : tracked.branches()) {
    std::map<std::string, v1::Lane> lanes(branch.lanes().begin(), branch.lanes().end());
    if (lanes.empty() && branch.has_watch()) lanes[""] = {};
    for (const auto& [name, lane] : lanes) {
      sheet.Add({{branch.name()},
                 {branch.tip(), model::ShortId(branch.tip())},
                 {name},
                 {lane.revision(), model::ShortId(lane.revision())},
                 {output::ValueIf(lane.run_id() != 0, lane.run_id())},
                 TimeFieldIf(lane.has_behind_since(), lane.behind_since()),
                 {branch.problem()}});
    }
  }
  sheet.Finish();
}

class WatchCommand : public Command {
 public:
  Usage Describe() override {
    const Flags own = {
        {"--branch", "NAME", "The branch (default: the one watched first, or else HEAD)",
         watch_.mutable_branch()},
        {"--poll", "TIME", "How often to look for new commits", &poll_},
        {"--every", "TIME", "Measure once in each such period, and not at every commit", &every_},
        {"--at", "HH:MM", "When a period starts, in UTC; by itself, once a day", &at_},
        {"--prebuilt", "URL", "Only commits for which this URL, with {revision}, exists",
         watch_.mutable_prebuilt()},
        {"--backfill", "N", "When idle, measure what is missing of the last N commits", &backfill_},
        {"--pull-requests", "", "Measure pull requests against the branch too", &pull_requests_},
        {"--requests", "", "Measure a pull request only when a comment asks: /perflab run",
         &requests_},
        {"--list", "", "Show how far each platform is", &list_},
        {"--stop", "", "End the watch; its history stays", &stop_},
        {"--project", "NAME", "For --list and --stop, away from perflab.toml", &project_}};
    return {"watch",
            "Have the lab measure a branch's commits from now on, and raise alerts",
            {"perflab watch --branch main --backfill 20",
             "perflab watch --at 02:00 --suite slow --branch release", "perflab watch --list"},
            own + work_.flags() + format_.flags() + connection_.flags()};
  }

  absl::StatusOr<int> Run() override {
    ASSIGN_OR_RETURN(const output::Destination destination, format_.Destination());
    if ((list_ && stop_) || (!project_.empty() && !list_ && !stop_))
      return BadInput(
          "give one of --list and --stop, with or without --project; or none of the three");
    if (project_.empty()) {
      ASSIGN_OR_RETURN(*watch_.mutable_request(), work_.Request());
      ASSIGN_OR_RETURN(*watch_.mutable_request()->mutable_config(), LoadProject(work_.config));
      project_ = watch_.request().config().project();
    }
    ASSIGN_OR_RETURN(const LabClient lab, connection_.Connect());
    if (!list_) RETURN_IF_ERROR(stop_ ? Stop(lab) : Start(lab));
    if (!list_ && destination.for_people()) return kExitDone;
    ASSIGN_OR_RETURN(const v1::Tracked tracked, lab.GetTracked(project_));
    WriteWatches(tracked, destination);
    return kExitDone;
  }

 private:
  absl::Status ReadSchedule() {
    ASSIGN_OR_RETURN(const absl::Duration poll, ParseDuration("--poll", poll_));
    *watch_.mutable_poll() = protocol::ToProto(poll);
    if (every_.empty() && at_.empty()) return absl::OkStatus();
    ASSIGN_OR_RETURN(const absl::Duration every,
                     ParseDuration("--every", every_.empty() ? "1d" : every_));
    *watch_.mutable_every() = protocol::ToProto(every);
    absl::Time start = absl::UnixEpoch();
    if (!at_.empty() && !absl::ParseTime("%H:%M", at_, &start, nullptr))
      return BadInput("--at takes a time of day in UTC, such as 02:30, not ", text::Quoted(at_));
    *watch_.mutable_start_time() = protocol::ToProto(start);
    return absl::OkStatus();
  }

  absl::Status Start(const LabClient& lab) {
    RETURN_IF_ERROR(ReadSchedule());
    watch_.set_backfill(backfill_);
    watch_.set_pull_requests(pull_requests_);
    watch_.set_requests(requests_);
    RETURN_IF_ERROR(UseFileUrls(*watch_.mutable_request()->mutable_config()));
    ASSIGN_OR_RETURN(const v1::Branch branch, lab.controller().Call(&TrackingStub::StartWatch,
                                                                    watch_, rpc::kBulkCallTimeout));
    if (requests_ && !branch.watch().has_requests_time())
      return Failure("the lab watches the branch, but is too old to take requests; upgrade it");
    Say("The lab watches ", branch.name(), " of ", project_, ", now at ",
        model::ShortId(branch.tip()), ". See `perflab watch --list` and `perflab alerts --project ",
        text::EscapeShell(project_), "`.");
    return absl::OkStatus();
  }

  absl::Status Stop(const LabClient& lab) const {
    v1::StopWatchRequest request;
    request.set_project(project_);
    request.set_branch(watch_.branch());
    ASSIGN_OR_RETURN(const v1::Branch branch,
                     lab.controller().Call(&TrackingStub::StopWatch, request));
    Say("The lab no longer watches ", branch.name(), ".");
    return absl::OkStatus();
  }

  WorkFlags work_;
  FormatFlag format_;
  ConnectionFlag connection_;
  v1::Watch watch_;
  std::string project_;
  std::string poll_ = "30s";
  std::string every_;
  std::string at_;
  uint32_t backfill_ = 0;
  bool pull_requests_ = false;
  bool requests_ = false;
  bool list_ = false;
  bool stop_ = false;
};

}  // namespace

std::unique_ptr<Command> NewWatch() { return std::make_unique<WatchCommand>(); }

}  // namespace perflab::cli
