#pragma once

#include <memory>
#include "cli/client/connection_flag.h"
#include "cli/client/lab_client.h"
#include "cli/client/local_lab.h"

namespace perflab::cli {

// The lab of the connection file, or for --local, one that lasts as long as this object.
class ChosenLab {
 public:
  static absl::StatusOr<ChosenLab> Open(const ConnectionFlag& connection, bool local,
                                        LocalLabStarter start_local_lab);

  const LabClient& client() const { return client_; }

  // A local lab carries out investigations only from now on, since it then takes longer to stop.
  void StartInvestigating() const;

 private:
  ChosenLab(std::unique_ptr<LocalLab> local, LabClient client)
      : local_(std::move(local)), client_(std::move(client)) {}

  std::unique_ptr<LocalLab> local_;
  LabClient client_;
};

}  // namespace perflab::cli
