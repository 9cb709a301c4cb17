#include "cli/server/local_lab.h"

#include "analyzer/pacing/extra_rounds.h"
#include "analyzer/pacing/job_pacer.h"
#include "cli/client/local_runs.h"
#include "common/system/files.h"
#include "common/system/log.h"
#include "common/system/os.h"

namespace perflab::cli {

// Another run may hold the user's own folder. Its builds and known noise are shared all the same.
absl::Status LocalLab::ChooseFolder() {
  lasting_ = folder_ = LocalFolder();
  if (absl::StatusOr<system::FileLock> claim = system::ClaimDataFolder(folder_); claim.ok()) {
    claim_ = *std::move(claim);
    RETURN_IF_ERROR(system::RemoveTree(folder_ / "lab"));
    return system::RemoveTree(folder_ / "agent" / "identity.json");
  }
  ASSIGN_OR_RETURN(system::TempFolder temporary, system::TempFolder::Create());
  folder_ = temporary_.emplace(std::move(temporary)).path();
  if (!system::MayWrite(lasting_)) lasting_ = folder_;
  return absl::OkStatus();
}

absl::StatusOr<std::unique_ptr<LocalLab>> LocalLab::Start() {
  system::SilenceLog();
  std::unique_ptr<LocalLab> self(new LocalLab());
  RETURN_IF_ERROR(self->ChooseFolder());
  ASSIGN_OR_RETURN(self->lab_, WholeLab::Start({.data = self->folder_ / "lab",
                                                .listen = {.host = "127.0.0.1", .port = 0},
                                                .extra_rounds_rule = analyzer::NextExtraRounds,
                                                .pacer = analyzer::NewPacer,
                                                .noise = self->lasting_ / "noise",
                                                .is_private = true}));
  const std::filesystem::path log_file = self->folder_ / "agent.log";
  ASSIGN_OR_RETURN(const system::Descriptor log, system::CreateLog(log_file));
  const absl::Status started = self->lab_->StartAgent(self->folder_ / "agent", log.get(),
                                                      self->lasting_ / "agent" / "builds");
  if (started.ok()) return self;
  return Failure(started.message(), "\n", system::ReadFile(log_file, system::kMiB).value_or(""));
}

LocalLab::~LocalLab() {
  lab_.reset();
  if (claim_) system::RemoveTree(folder_ / "lab").IgnoreError();
}

}  // namespace perflab::cli
