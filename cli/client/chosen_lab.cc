#include "cli/client/chosen_lab.h"

namespace perflab::cli {

absl::StatusOr<ChosenLab> ChosenLab::Open(const ConnectionFlag& connection, bool local,
                                          LocalLabStarter start_local_lab) {
  if (!local) {
    ASSIGN_OR_RETURN(LabClient client, connection.Connect());
    return ChosenLab(nullptr, std::move(client));
  }
  if (start_local_lab == nullptr)
    return BadInput("this perflab was built without the controller, which --local needs");
  ASSIGN_OR_RETURN(std::unique_ptr<LocalLab> lab, start_local_lab());
  LabClient client(lab->connection());
  return ChosenLab(std::move(lab), std::move(client));
}

void ChosenLab::StartInvestigating() const {
  if (local_ != nullptr) local_->StartTracking();
}

}  // namespace perflab::cli
