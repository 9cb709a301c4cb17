#include "controller/upkeep/open_lab.h"

#include <functional>

#include "common/system/files.h"
#include "controller/upkeep/migration.h"
#include "controller/upkeep/project_deletion.h"

namespace perflab::controller {

absl::StatusOr<std::unique_ptr<LabState>> OpenLab(const std::filesystem::path& data,
                                                  SchedulerLimits limits, RocksOptions options) {
  ASSIGN_OR_RETURN(std::unique_ptr<RocksEngine> engine, RocksEngine::Open(data / "store", options));
  RETURN_IF_ERROR(Migrate(*engine, data));
  auto lab = std::make_unique<LabState>(data, std::move(engine), limits);
  ASSIGN_OR_RETURN(lab->credentials, Credentials::LoadOrCreate(data / "secrets", lab->tokens));
  RETURN_IF_ERROR(system::RemoveTree(lab->scratch));
  RETURN_IF_ERROR(system::MakeFolder(lab->scratch));
  RETURN_IF_ERROR(lab->machines.Load());
  lab->dispatcher.OnResults(std::bind_front(&ChangeFeed::NoteJob, &lab->feed));
  RETURN_IF_ERROR(lab->dispatcher.Recover());
  RETURN_IF_ERROR(FinishDeletions(*lab));
  return lab;
}

}  // namespace perflab::controller
