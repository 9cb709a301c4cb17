// The controller's series store in memory, for detection to read as it does in a lab.
#pragma once

#include <map>
#include <stdexcept>

#include "analyzer/alerts/branch_detection.h"
#include "controller/series/point_reader.h"
#include "controller/series/point_writer.h"
#include "model/points.h"
#include "tests/controller/memory_engine.h"

namespace perflab::test {

// Of the project "p". Revisions are numbers.
class StoredSeries : public analyzer::PointSource {
 public:
  StoredSeries() {
    controller::Batch batch;
    batch.PutBytes(controller::Key(controller::Table::kProject, "p"), "");
    Check(store_.Write(std::move(batch)));
  }

  uint32_t IdOf(v1::Subject subject) {
    const auto [known, is_new] = ids_.try_emplace(subject.SerializeAsString(), ids_.size() + 1);
    subject.set_id(known->second);
    if (is_new) *subjects_.add_subjects() = std::move(subject);
    return known->second;
  }

  // Unless it is an import, it is a routine job of its own that has ended.
  void Add(int revision, v1::Launch launch) {
    launch.set_id(++launches_);
    launch.set_revision(absl::StrCat(revision));
    launch.set_machine_id(
        machines_.try_emplace(launch.machine(), machines_.size() + 1).first->second);
    if (launch.purpose() != v1::PURPOSE_IMPORT) {
      launch.set_purpose(v1::PURPOSE_ROUTINE);
      launch.set_job_id(launch.id());
    }
    controller::Batch batch;
    Check(controller::AddPoints(store_, "p", launch, controller::LaunchOrigin::kMigrated, batch));
    Check(store_.Write(std::move(batch)));
    revisions[revision].set_id(launch.revision());
    changed.insert(launch.revision());
  }

  absl::StatusOr<v1::SeriesList> ListSeries(const std::string& project) const override {
    v1::SeriesList list = subjects_;
    ASSIGN_OR_RETURN(auto platforms, store_.All<v1::PlatformSeries>(controller::Key(
                                         controller::Table::kPlatformSeries, project)));
    for (v1::PlatformSeries& platform : platforms) {
      for (const auto& [name, id] : machines_) {
        if (id == platform.machine_id()) platform.set_machine(name);
      }
      *list.add_platforms() = std::move(platform);
    }
    return list;
  }

  absl::StatusOr<std::vector<v1::Revision>> ListMeasured(
      const std::string& /*project*/, const std::string& /*branch*/) const override {
    std::vector<v1::Revision> all;
    all.reserve(revisions.size());
    for (const auto& [position, revision] : revisions) all.push_back(revision);
    std::ranges::reverse(all);
    return all;
  }

  absl::Status ReadPoints(const v1::ReadPointsRequest& request,
                          const Receive& receive) const override {
    return controller::ReadPoints(store_, request, [&](const v1::ReadPointsResponse& response) {
      for (const v1::PointSet& set : response.sets()) points_read += set.points().values_size();
      receive(response);
      return absl::OkStatus();
    });
  }

  static void Check(const absl::Status& status) {
    if (!status.ok()) throw std::runtime_error(status.ToString());
  }

  std::map<int, v1::Revision> revisions;  // Those of the branch.
  std::set<std::string> changed;
  mutable size_t points_read = 0;

 private:
  MemoryEngine engine_;
  controller::Store store_{engine_};
  std::map<std::string, uint32_t> ids_;
  v1::SeriesList subjects_;
  std::map<std::string, uint64_t> machines_;
  uint64_t launches_ = 0;
};

// A project whose alerts are kept as the lab keeps them.
class DetectedProject : private analyzer::AlertStore {
 public:
  // `new_rules` is as in Arrivals.
  void Detect(bool new_rules = false) {
    const analyzer::NewSinceLastPass arrivals{std::exchange(stored.changed, {}), new_rules};
    const analyzer::SeriesReader reader = Reader();
    StoredSeries::Check(reader.Update(arrivals.revisions, analyzer::kWindowPoints, windows));
    const analyzer::BranchDetection pass{
        reader,  windows, change_cache_,
        tracked, *this,   {.now = absl::UnixEpoch(), .investigates = investigates}};
    progress_ = pass.Run(arrivals, &progress_).value();
  }

  // As a new analyzer does, it forgets all but what is stored.
  void Restart() {
    windows = analyzer::BranchHistory();
    change_cache_.clear();
  }

  // It lasts until the next one is made.
  analyzer::SeriesReader Reader() {
    list_ = stored.ListSeries("p").value();
    return analyzer::SeriesReader::Open(stored, list_, tracked.config(), "").value();
  }

  void SaveAll(const std::vector<v1::Alert>& changed) {
    for (v1::Alert alert : changed) {
      if (alert.id() == 0) alert.set_id(alerts.size() + 1);
      alerts.resize(std::max<size_t>(alerts.size(), alert.id()));
      alerts[alert.id() - 1] = alert;
    }
  }

  StoredSeries stored;
  v1::Tracked tracked;
  analyzer::BranchHistory windows;
  std::vector<v1::Alert> alerts;
  std::vector<v1::Alert::State> saved_states;  // Of each write by detection.
  bool investigates = false;

 private:
  absl::StatusOr<std::vector<v1::Alert>> Load(const Filter& wanted) override {
    std::vector<v1::Alert> found;
    std::ranges::copy_if(alerts, std::back_inserter(found), wanted);
    return found;
  }
  absl::Status Save(const v1::Alert& alert) override {
    saved_states.push_back(alert.state());
    SaveAll({alert});
    return absl::OkStatus();
  }
  absl::StatusOr<std::string> FirstSuspect(const v1::Range& range) override {
    return range.first();
  }

  v1::SeriesList list_;
  analyzer::SeriesChangeCache change_cache_;
  v1::BranchProgress progress_;
};

}  // namespace perflab::test
