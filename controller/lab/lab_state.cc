#include "controller/lab/lab_state.h"

#include "common/system/files.h"
#include "controller/upkeep/project_deletion.h"
#include "controller/upkeep/migration.h"

namespace perflab::controller {

absl::StatusOr<std::unique_ptr<LabState>> LabState::Open(const std::filesystem::path& data,
                                                         SchedulerLimits limits,
                                                         RocksOptions options) {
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

v1::Connection LabState::Connection() const {
  const std::lock_guard lock(mutex_);
  v1::Connection connection;
  connection.set_controller(address_);
  connection.set_certificate_authority(credentials.certificates.authority);
  return connection;
}

void LabState::SetAddress(const std::string& address) {
  const std::lock_guard lock(mutex_);
  address_ = address;
}

}  // namespace perflab::controller
