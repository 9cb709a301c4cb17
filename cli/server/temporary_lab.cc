#include "cli/server/temporary_lab.h"

#include <optional>

#include "analyzer/pacing/extra_rounds.h"
#include "analyzer/pacing/job_pacer.h"
#include "cli/client/local_runs.h"
#include "cli/server/in_process_lab.h"
#include "common/system/file_lock.h"
#include "common/system/files.h"
#include "common/system/log.h"
#include "common/system/os.h"
#include "common/system/stop.h"

namespace perflab::cli {
namespace {

class TemporaryLab : public LocalLab {
 public:
  ~TemporaryLab() override {
    lab_.reset();
    if (folder_lock_) system::RemoveTree(folder_ / "lab").IgnoreError();
  }

  absl::Status Start();

  v1::Connection connection() const override { return lab_->local_connection(); }
  void StartTracking() override { lab_->StartTracking(); }

 private:
  absl::Status ChooseFolder();

  std::optional<system::FileLock> folder_lock_;
  std::optional<system::TempFolder> temporary_;
  std::filesystem::path folder_;
  std::filesystem::path persistent_folder_;
  std::unique_ptr<InProcessLab> lab_;
};

// Another run may hold the user's own folder. Its builds and known noise are shared all the same.
absl::Status TemporaryLab::ChooseFolder() {
  persistent_folder_ = folder_ = LocalFolder();
  if (absl::StatusOr<system::FileLock> lock = system::ClaimDataFolder(folder_); lock.ok()) {
    folder_lock_ = *std::move(lock);
    RETURN_IF_ERROR(system::RemoveTree(folder_ / "lab"));
    return system::RemoveTree(folder_ / "agent" / "identity.json");
  }
  ASSIGN_OR_RETURN(system::TempFolder temporary, system::TempFolder::Create());
  folder_ = temporary_.emplace(std::move(temporary)).path();
  if (!system::MayWrite(persistent_folder_)) persistent_folder_ = folder_;
  return absl::OkStatus();
}

absl::Status TemporaryLab::Start() {
  RETURN_IF_ERROR(ChooseFolder());
  ASSIGN_OR_RETURN(lab_, InProcessLab::Start({.data = folder_ / "lab",
                                              .listen = {.host = "127.0.0.1", .port = 0},
                                              .extra_rounds_rule = analyzer::NextExtraRounds,
                                              .pacer = analyzer::NewPacer,
                                              .noise = persistent_folder_ / "noise",
                                              .is_private = true}));
  const std::filesystem::path log_file = folder_ / "agent.log";
  ASSIGN_OR_RETURN(const system::Descriptor log, system::CreateLog(log_file));
  const absl::StatusOr<AgentStart> started =
      lab_->StartAgent(folder_ / "agent", log.get(), persistent_folder_ / "agent" / "builds");
  const std::optional<std::string> problem = ProblemOf(started);
  if (!problem) return absl::OkStatus();
  return Failure(*problem, "\n", system::ReadFile(log_file, system::kMiB).value_or(""));
}

}  // namespace

absl::StatusOr<std::unique_ptr<LocalLab>> StartTemporaryLab() {
  system::CatchStopSignals();
  system::SilenceLog();
  auto lab = std::make_unique<TemporaryLab>();
  RETURN_IF_ERROR(lab->Start());
  return std::unique_ptr<LocalLab>(std::move(lab));
}

}  // namespace perflab::cli
