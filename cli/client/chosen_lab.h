#pragma once

#include <memory>
#include "cli/client/client.h"

namespace perflab::cli {

class LocalLab;

// The lab of the connection file, or for --local, one that lasts as long as this object.
class ChosenLab {
 public:
  static absl::StatusOr<ChosenLab> Open(const ConnectionFlag& connection, bool local);

  const Client& client() const { return client_; }

  // A local lab carries out investigations only from now on, since it then takes longer to stop.
  void StartInvestigating() const;

 private:
  ChosenLab(std::shared_ptr<LocalLab> local, Client client)
      : local_(std::move(local)), client_(std::move(client)) {}

  std::shared_ptr<LocalLab> local_;
  Client client_;
};

}  // namespace perflab::cli
