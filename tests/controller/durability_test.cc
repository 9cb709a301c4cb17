#include <rocksdb/env.h>
#include <future>
#include <mutex>

#include "absl/time/clock.h"
#include "common/system/log.h"
#include "controller/lab/lab_state.h"
#include "controller/planning/fan_out.h"
#include "controller/series/backlog.h"
#include "controller/series/point_reader.h"
#include "controller/store/records.h"
#include "controller/upkeep/backup.h"
#include "controller/upkeep/lab_check.h"
#include "controller/upkeep/open_lab.h"
#include "controller/upkeep/project_deletion.h"
#include "controller/upkeep/retention.h"
#include "tests/support/protos.h"
#include "tests/support/testing.h"

namespace perflab::test {
namespace {

namespace fs = std::filesystem;
using controller::Key;
using controller::LabState;
using controller::Table;

// A file system that knows how much of each file has been synced.
class ForgetfulDisk : public rocksdb::EnvWrapper {
 public:
  ForgetfulDisk() : EnvWrapper(Env::Default()) {}

  rocksdb::Status NewWritableFile(const std::string& name,
                                  std::unique_ptr<rocksdb::WritableFile>* file,
                                  const rocksdb::EnvOptions& options) override {
    rocksdb::Status opened = target()->NewWritableFile(name, file, options);
    if (!opened.ok()) return opened;
    Synced(name, 0);
    *file = std::make_unique<File>(*this, name, std::move(*file));
    return opened;
  }

  // Copies a lab's folder as a power cut now would leave it.
  void CopySynced(const fs::path& from, const fs::path& to) {
    const std::lock_guard lock(mutex_);
    fs::copy(from, to, fs::copy_options::recursive);
    for (const auto& [name, size] : synced_) {
      const fs::path copy = to / fs::path(name).lexically_relative(from);
      if (fs::exists(copy)) fs::resize_file(copy, size);
    }
  }

 private:
  class File : public rocksdb::WritableFileWrapper {
   public:
    File(ForgetfulDisk& disk, std::string name, std::unique_ptr<rocksdb::WritableFile> file)
        : WritableFileWrapper(file.get()),
          disk_(disk),
          name_(std::move(name)),
          file_(std::move(file)) {}

    rocksdb::Status Sync() override {
      disk_.Synced(name_, fs::file_size(name_));
      return file_->Sync();
    }
    rocksdb::Status Fsync() override { return Sync(); }

   private:
    ForgetfulDisk& disk_;
    std::string name_;
    std::unique_ptr<rocksdb::WritableFile> file_;
  };

  void Synced(const std::string& name, uint64_t size) {
    const std::lock_guard lock(mutex_);
    synced_[name] = size;
  }

  std::mutex mutex_;
  std::map<std::string, uint64_t> synced_;
};

// A lab on real RocksDB with one machine, "m", that holds job 1.
class BusyLab : public testing::Test {
 protected:
  BusyLab() {
    system::SilenceLog();
    Must(system::MakeFolder(folder / "lab"));
    lab = Must(controller::OpenLab(folder / "lab", {}, {.env = &disk}));
    Must(lab->machines.Enroll(
        Proto<v1::EnrollRequest>("name: 'm' token: '" + std::string(32, 'x') + "'"),
        lab->credentials.join_token));
    Must(lab->dispatcher.Connect(1, {}, std::make_shared<controller::AgentLink>()));
    Submit(*lab);
  }

  static void Submit(LabState& to, v1::Purpose purpose = v1::PURPOSE_UNSPECIFIED) {
    v1::Run run =
        Must(controller::AcceptRequest(Proto<v1::RunRequest>(R"(arms { revision { id: "a" } }
        config { project: "p" repository {} suites { name: "s" run { by_os { key: "default" value { shell: "x" } } } } })")));
    run.set_purpose(purpose);
    *run.add_jobs() = Must(controller::FanOut(run, to.machines.All())).front();
    Must(to.dispatcher.Enqueue(run, ""));
  }

  static void Report(LabState& to, int job, int sequence, uint64_t machine = 1) {
    Must(to.dispatcher.Receive(
        machine,
        Proto<v1::Report>(
            absl::StrCat("lease { attempt: 1 job_id: ", job, " } sequence: ", sequence,
                         " log: 'x' result { tag { kind: KIND_LAUNCH round: ", sequence, " } }")),
        "benchmark,value\nb,1\n"));
  }

  template <typename Record>
  static size_t Count(const LabState& in, Table table) {
    return Must(in.store.All<Record>(Key(table))).size();
  }

  std::unique_ptr<LabState> AfterAPowerCut(const std::string& name) {
    disk.CopySynced(folder / "lab", folder / name);
    return Must(controller::OpenLab(folder / name, {}, {}));
  }

  Scratch folder;
  ForgetfulDisk disk;
  std::unique_ptr<LabState> lab;
};

TEST_F(BusyLab, WhatWasAcknowledgedOutlastsAPowerCut) {
  EXPECT_EQ(Count<v1::Job>(*AfterAPowerCut("submitted"), Table::kJob), 1);
  for (int sequence = 1; sequence <= 3; ++sequence) {
    Report(*lab, 1, sequence);
    const std::unique_ptr<LabState> after = AfterAPowerCut(absl::StrCat(sequence));
    EXPECT_EQ(Count<v1::Launch>(*after, Table::kLaunch), sequence);
    Report(*after, 1, sequence);
    EXPECT_EQ(Count<v1::Launch>(*after, Table::kLaunch), sequence);
    EXPECT_THAT(Must(controller::CheckLab(*after)).problems(), testing::IsEmpty());
  }
  Must(lab->importer.Import(Proto<v1::ImportTarget>("project: 'p' revision: 'r' machine: 'n'"),
                            {{.file = {.path = "r.csv", .bytes = "benchmark,value\nc,1\n"}}},
                            "admin"));
  EXPECT_EQ(Count<v1::Launch>(*AfterAPowerCut("imported"), Table::kLaunch), 4);
}

TEST_F(BusyLab, APowerCutDoesLoseWhatWasNotSynced) {
  Must(lab->store.NextId("unsynced"));
  EXPECT_EQ(Must(lab->store.Counter("unsynced")), 1);
  EXPECT_EQ(Must(AfterAPowerCut("after")->store.Counter("unsynced")), 0);
}

TEST_F(BusyLab, AMachineCannotReportOnAnothersLease) {
  Report(*lab, 1, 1, /*machine=*/2);
  EXPECT_EQ(Count<v1::Launch>(*lab, Table::kLaunch), 0);
}

TEST_F(BusyLab, AfterARestoreAnOldLeaseIsNotTakenForANewJobOfItsNumber) {
  folder.Write("lab/port", "1");
  Must(lab->dispatcher.Cancel(1, "admin"));
  Must(controller::BackUp(
      *lab, Proto<v1::CreateBackupRequest>("folder: '" + (folder / "backups").string() + "'"),
      "admin"));
  Must(controller::RestoreLab(folder / "backups", 0, folder / "restored"));
  const std::unique_ptr<LabState> restored = Must(controller::OpenLab(folder / "restored", {}, {}));
  Must(restored->dispatcher.Connect(1, {}, std::make_shared<controller::AgentLink>()));
  for (LabState* one : {lab.get(), restored.get()}) {
    Submit(*one);
    Report(*one, 2, 1);
  }
  EXPECT_EQ(Count<v1::Launch>(*lab, Table::kLaunch), 1);
  EXPECT_EQ(Count<v1::Launch>(*restored, Table::kLaunch), 0);
}

TEST_F(BusyLab, RetentionDeletesLogsAndRawFilesButNoResult) {
  Report(*lab, 1, 1);
  Must(controller::DeleteExpired(lab->store, {}, absl::Now() + absl::Hours(24 * 100)));
  EXPECT_EQ(Count<v1::LogChunk>(*lab, Table::kLog), 0);
  EXPECT_EQ(Count<v1::RawFile>(*lab, Table::kRawFile), 1);
  Must(controller::DeleteExpired(lab->store, {}, absl::Now() + absl::Hours(24 * 400)));
  EXPECT_EQ(Count<v1::RawFile>(*lab, Table::kRawFile), 0);
  EXPECT_EQ(Count<v1::Launch>(*lab, Table::kLaunch), 1);
}

TEST_F(BusyLab, DeletingAProjectLeavesNothingOfIt) {
  Report(*lab, 1, 1);
  EXPECT_THAT(ErrorOf(controller::DeleteProject(*lab, "p", "admin")),
              testing::HasSubstr("unfinished"));
  Must(lab->dispatcher.Cancel(1, "admin"));
  Must(lab->importer.Import(Proto<v1::ImportTarget>("project: 'p' revision: 'r' machine: 'n'"),
                            {{.file = {.path = "r.csv", .bytes = "benchmark,value\nc,1\n"}}},
                            "admin"));
  Must(controller::DeleteProject(*lab, "p", "admin"));
  std::string tables;
  for (char table = 'A'; table <= 'z'; ++table) {
    Must(lab->engine->Scan({table}, {table}, [&](absl::string_view, absl::string_view) {
      tables += table;
      return false;
    }));
  }
  EXPECT_EQ(tables, "CEMTZ");  // Counters, machines, tokens and the audit log.
}

v1::ReadPointsResponse PointsAt(const LabState& lab, const std::string& revision) {
  v1::ReadPointsResponse all;
  Must(controller::ReadPoints(
      lab.store, Proto<v1::ReadPointsRequest>("project: 'p' revisions: '" + revision + "'"),
      [&](const v1::ReadPointsResponse& part) {
        all.MergeFrom(part);
        return absl::OkStatus();
      }));
  return all;
}

void ImportInto(LabState& lab, const std::string& project, const std::string& revision,
                const std::string& rows) {
  Must(lab.importer.Import(Proto<v1::ImportTarget>("machine: 'n' project: '" + project +
                                                   "' revision: '" + revision + "'"),
                           {{.file = {.path = "r.csv", .bytes = "benchmark,value\n" + rows}}},
                           "admin"));
}

TEST_F(BusyLab, AJobsPointsAndItsChangeShowOnceItHasEndedAndOutlastAPowerCut) {
  Must(lab->dispatcher.Cancel(1, "admin"));
  Submit(*lab, v1::PURPOSE_ROUTINE);
  Report(*lab, 2, 1);
  EXPECT_TRUE(PointsAt(*lab, "a").sets().empty());
  EXPECT_TRUE(Must(controller::BacklogOf(lab->store, "p")).changes().empty());
  Must(lab->dispatcher.Cancel(2, "admin"));
  const v1::Backlog read = Must(controller::BacklogOf(lab->store, "p"));
  EXPECT_EQ(read.changes_size(), 1);

  // A late report is a change of its own, which finishing the earlier one does not take away.
  Report(*lab, 2, 2);
  const std::unique_ptr<LabState> after = AfterAPowerCut("after");
  Must(controller::FinishBacklog(after->store, "p", read));
  EXPECT_EQ(Must(controller::BacklogOf(after->store, "p")).changes_size(), 1);
  EXPECT_THAT(PointsAt(*after, "a").sets(0).points().values(), testing::ElementsAre(1));
}

TEST_F(BusyLab, APointIsTheMedianOfItsLaunchesMedians) {
  ImportInto(*lab, "p", "r", "b,10\nb,20\nb,90\nc,5\n");
  EXPECT_THAT(PointsAt(*lab, "r").sets(0).points().values(), testing::ElementsAre(20, 5));
  ImportInto(*lab, "p", "r", "b,40\n");
  ImportInto(*lab, "p", "r", "b,30\nd,7\n");
  const v1::Points points = PointsAt(*lab, "r").sets(0).points();
  EXPECT_THAT(points.values(), testing::ElementsAre(30, 5, 7));
  EXPECT_THAT(points.spreads(), testing::ElementsAre(333, 0, 0));
}

TEST_F(BusyLab, JobsAreDispatchedWhileAProjectIsDeleted) {
  ImportInto(*lab, "large", "r", "b,1\n");
  // A fetch that is stuck in the mirror stands for any slow part of the deletion.
  const Scratch remote;
  const std::string script = "#!/bin/sh\ntouch " + (remote / "asked").string() + "; until [ -e " +
                             (remote / "go").string() + " ]; do sleep 0.02; done\n";
  fs::permissions(remote.Write("ssh", script), fs::perms::owner_all);
  controller::Mirror& mirror = lab->revisions.MirrorOf("large");
  const auto fetch = [&] {
    return mirror.FetchProject(
        "ssh://unused/x", {{"GIT_SSH_COMMAND", remote / "ssh"}, {"GIT_SSH_VARIANT", "simple"}});
  };
  std::future<absl::Status> stuck = std::async(std::launch::async, fetch);
  while (!fs::exists(remote / "asked")) std::this_thread::yield();
  auto deleting =
      std::async(std::launch::async, controller::DeleteProject, std::ref(*lab), "large", "admin");
  while (Count<v1::Project>(*lab, Table::kProject) == 2) std::this_thread::yield();

  Must(lab->dispatcher.Cancel(1, "admin"));
  Submit(*lab);
  EXPECT_EQ(Must(controller::LoadRunWithJobs(lab->store, 2)).state(), v1::STATE_RUNNING);
  EXPECT_THAT(Must(controller::CheckLab(*lab)).problems(), testing::IsEmpty());

  // After a crash now, the next start finishes it.
  const std::unique_ptr<LabState> after = AfterAPowerCut("after");
  EXPECT_EQ(Count<v1::Launch>(*after, Table::kLaunch), 0);
  EXPECT_EQ(Count<v1::Project>(*after, Table::kDeletion), 0);
  remote.Write("go", "");
  Must(deleting.get());
  EXPECT_FALSE(stuck.get().ok());
}

TEST_F(BusyLab, CheckFindsLostPoints) {
  ImportInto(*lab, "p", "r", "b,1\n");
  controller::Batch batch;
  batch.DeleteAll(Key(Table::kPoints, "p"));
  Must(lab->store.Write(std::move(batch)));
  EXPECT_THAT(Must(controller::CheckLab(*lab)).problems(),
              testing::ElementsAre("launch 1 has lost its points"));
}

TEST_F(BusyLab, CheckFindsADoubledLaunchAndALostName) {
  Report(*lab, 1, 1);
  v1::Launch copy = Must(lab->store.All<v1::Launch>(Key(Table::kLaunch))).front();
  copy.set_id(9);
  controller::Batch batch;
  batch.Put(Key(Table::kLaunch, "p", "a", 1, 9, 0), copy);
  batch.Delete(Key(Table::kSubject, "p", 1));
  Must(lab->store.Write(std::move(batch)));
  const v1::CheckResponse found = Must(controller::CheckLab(*lab));
  EXPECT_THAT(found.problems(), testing::Contains("launch 9 is a second copy of launch 1"));
  EXPECT_THAT(found.problems(), testing::Contains(testing::HasSubstr("lost its benchmark")));
}

}  // namespace

}  // namespace perflab::test
