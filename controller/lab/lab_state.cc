#include "controller/lab/lab_state.h"

#include "controller/store/records.h"

namespace perflab::controller {

absl::Status LabState::RequireProjectAndLeader(const std::string& project,
                                               const std::string& analyzer) const {
  RETURN_IF_ERROR(RequireProject(store, project));
  return feed.RequireLeader(analyzer);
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
