#include "cli/client/chosen_lab.h"

#include "common/system/stop.h"
#ifdef PERFLAB_SERVER
#include "cli/server/local_lab.h"
#endif

namespace perflab::cli {

absl::StatusOr<ChosenLab> ChosenLab::Open(const ConnectionFlag& connection, bool local) {
  if (!local) {
    ASSIGN_OR_RETURN(Client client, connection.Connect());
    return ChosenLab(nullptr, std::move(client));
  }
#ifdef PERFLAB_SERVER
  system::CatchStopSignals();
  ASSIGN_OR_RETURN(const std::shared_ptr<LocalLab> lab, LocalLab::Start());
  return ChosenLab(lab, Client(lab->connection()));
#else
  return BadInput("this perflab was built without the controller, which --local needs");
#endif
}

void ChosenLab::StartInvestigating() const {
#ifdef PERFLAB_SERVER
  if (local_ != nullptr) local_->StartTracking();
#endif
}

}  // namespace perflab::cli
