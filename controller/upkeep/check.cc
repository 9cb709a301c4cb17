#include "controller/upkeep/check.h"

#include <map>
#include <set>
#include "controller/series/series_layout.h"
#include "controller/store/records.h"
#include "model/points.h"
#include "model/run_queries.h"
#include "perflab/v1/controller.pb.h"
#include "perflab/v1/outbox.pb.h"
#include "perflab/v1/store.pb.h"
#include "perflab/v1/tracking.pb.h"

namespace perflab::controller {
namespace {

constexpr int kMostProblems = 100;

class Checker {
 public:
  explicit Checker(const Store& store) : store_(store) {}

  v1::CheckResponse Run() {
    CheckEach<v1::Project>(Key(Table::kDeletion),
                           [&](const v1::Project& project) { deleted_.insert(project.name()); });
    CheckEach<v1::Machine>(Key(Table::kMachine),
                           [&](const v1::Machine& machine) { machines_.insert(machine.id()); });
    CheckEach<v1::Project>(Key(Table::kProject),
                           [&](const v1::Project& project) { CheckProject(project.name()); });
    CheckEach<v1::Job>(Key(Table::kJob), [&](const v1::Job& job) { CheckJob(job); });
    CheckEach<v1::OpenJob>(Key(Table::kOpenJob), [&](const v1::OpenJob& open) {
      Require(Has(Key(Table::kJob, open.run_id(), open.job_id())), "job ", open.job_id(),
              " is queued but missing");
    });
    CheckEach<v1::Run>(Key(Table::kRun), [&](const v1::Run& run) {
      Require(runs_with_jobs_.contains(run.id()), "run ", run.id(), " has no job");
    });
    CheckEach<v1::Token>(Key(Table::kToken), [&](const v1::Token& token) {
      const uint64_t machine = token.holder().machine_id();
      Require(machine == 0 || machines_.contains(machine), "token ", token.id(), " has no machine");
    });
    CheckEach<v1::Attempt>(Key(Table::kAttempt), [&](const v1::Attempt& attempt) {
      Require(runs_with_jobs_.contains(attempt.run_id()), "an attempt's run ", attempt.run_id(),
              " is missing");
    });
    CheckEach<v1::Listing>(Key(Table::kListing));
    CheckEach<v1::Stretch>(Key(Table::kStretch));
    CheckEach<v1::StagePlan>(Key(Table::kStagePlan));
    CheckEach<v1::RunId>(Key(Table::kRunByRevision));
    CheckEach<v1::Submission>(Key(Table::kSubmission));
    CheckEach<v1::Secret>(Key(Table::kSecret));
    CheckEach<v1::ProjectConfig>(Key(Table::kConfig));
    CheckEach<v1::ProjectConfig>(Key(Table::kSubmittedConfig));
    CheckEach<v1::Branch>(Key(Table::kBranch));
    CheckEach<v1::Mute>(Key(Table::kMute));
    CheckEach<v1::Health>(Key(Table::kHealth));
    CheckEach<v1::PendingPullRequest>(Key(Table::kPullRequest));
    CheckEach<v1::CommentRequests>(Key(Table::kCommentRequests));
    CheckEach<v1::Alert>(Key(Table::kAlert), [&](const v1::Alert& alert) {
      Require(HasOwningProject(Key(Table::kAlertProject, alert.id()), alert.project()), "alert ",
              alert.id(), " has lost its project");
    });
    CheckEach<v1::Investigation>(Key(Table::kInvestigation), [&](const v1::Investigation& one) {
      Require(HasOwningProject(Key(Table::kInvestigationProject, one.id()), one.project()),
              "investigation ", one.id(), " has lost its project");
    });
    CheckEach<v1::OutboxMessage>(Key(Table::kOutbox));
    CheckEach<v1::Circumstances>(Key(Table::kCircumstances));
    CheckEach<v1::PlatformSeries>(Key(Table::kPlatformSeries));
    CheckEach<v1::PointChange>(Key(Table::kPointChange));
    CheckEach<v1::DetectionProgress>(Key(Table::kDetection));
    CheckEach<v1::AuditEntry>(Key(Table::kAudit));
    CheckEach<v1::RawFile>(Key(Table::kRawFile));
    CheckEach<v1::RawFile>(Key(Table::kRunFile));
    CheckEach<v1::LogChunk>(Key(Table::kLog));
    return found_;
  }

 private:
  template <typename... Parts>
  void Require(bool holds, const Parts&... problem) {
    if (!holds && found_.problems_size() < kMostProblems)
      found_.add_problems(absl::StrCat(problem...));
  }

  template <typename Record>
  void CheckEach(const std::string& prefix,
                 const std::function<void(const Record&)>& check = nullptr) {
    const absl::Status read =
        store_.Scan<Record>(prefix, "", [&](absl::string_view, const Record& record) {
          found_.set_records(found_.records() + 1);
          if (check) check(record);
          return true;
        });
    Require(read.ok(), read.message());
  }

  bool Has(const std::string& key) const { return store_.Contains(key).value_or(false); }

  bool HasOwningProject(const std::string& index_key, const std::string& project) const {
    return deleted_.contains(project) || (Has(index_key) && Has(Key(Table::kProject, project)));
  }

  void CheckPoints(const std::string& project) {
    CheckEach<v1::PointSet>(Key(Table::kPointSet, project), [&](const v1::PointSet& set) {
      for (const uint64_t digest : set.circumstances()) {
        Require(Has(Key(Table::kCircumstances, project, digest)), "the points of launch ",
                set.launch(), " have lost their circumstances");
      }
    });
    CheckEach<v1::Points>(Key(Table::kPoints, project), [&](const v1::Points& points) {
      Require(model::IsWellFormed(points, INT_MAX), project, " has unreadable points");
    });
  }

  // One point stands for all, since a launch's are written together.
  bool HasPoints(const std::string& project, const v1::Launch& launch) const {
    const auto measured =
        std::ranges::find(launch.measurements(), v1::STATUS_OK, &v1::Measurement::status);
    if (!BelongsInSeries(launch) || measured == launch.measurements().end()) return true;
    const std::string source = SourceOf(launch);
    return Has(Key(Table::kPointSet, project, launch.revision()) + source) &&
           Has(Key(Table::kPoints, project, measured->subject() / kSubjectsInBlock,
                   launch.revision()) +
               source);
  }

  void CheckJob(const v1::Job& job) {
    runs_with_jobs_.insert(job.run_id());
    Require(Has(Key(Table::kRun, keys::NewestFirst(job.run_id()))), "job ", job.id(),
            " has no run");
    Require(Has(Key(Table::kOpenJob, job.id())) != model::HasEnded(job.state()), "job ", job.id(),
            " and the queue disagree");
    if (job.state() != v1::STATE_RUNNING) return;
    Require(busy_machines_.insert(job.machine_id()).second, job.machine(), " holds two jobs");
  }

  void CheckProject(const std::string& project) {
    uint32_t subjects = 0;
    CheckEach<v1::Subject>(Key(Table::kSubject, project), [&](const v1::Subject& subject) {
      Require(subject.id() == ++subjects, project, " lacks benchmark name ", subjects);
    });
    CheckEach<v1::Revision>(Key(Table::kRevision, project));
    CheckPoints(project);
    // Launches come run by run, so only one run's need remembering.
    uint64_t run = 0;
    std::map<std::string, uint64_t> by_step;
    CheckEach<v1::Launch>(Key(Table::kLaunch, project), [&](const v1::Launch& launch) {
      const bool named =
          std::ranges::all_of(launch.measurements(), [&](const v1::Measurement& one) {
            return one.subject() > 0 && one.subject() <= subjects;
          });
      Require(named && machines_.contains(launch.machine_id()) &&
                  Has(Key(Table::kRevision, project, launch.revision())),
              "launch ", launch.id(), " has lost its benchmark, machine or revision");
      Require(HasPoints(project, launch), "launch ", launch.id(), " has lost its points");
      if (launch.run_id() == 0 || !launch.failure().empty()) return;
      if (std::exchange(run, launch.run_id()) != launch.run_id()) by_step.clear();
      const std::string step = Key(Table::kLaunch, launch.job_id(), launch.attempt(), launch.arm(),
                                   launch.suite(), launch.batch(), launch.round(), launch.repeat());
      const uint64_t first = by_step.try_emplace(step, launch.id()).first->second;
      Require(first == launch.id(), "launch ", launch.id(), " is a second copy of launch ", first);
    });
  }

  const Store& store_;
  v1::CheckResponse found_;
  std::set<std::string> deleted_;  // Projects whose records are being removed.
  std::set<uint64_t> machines_;
  std::set<uint64_t> busy_machines_;
  std::set<uint64_t> runs_with_jobs_;
};

}  // namespace

v1::CheckResponse CheckRecords(const Store& store) { return Checker(store).Run(); }

}  // namespace perflab::controller
