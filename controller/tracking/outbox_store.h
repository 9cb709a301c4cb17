#pragma once

#include "controller/store/store.h"
#include "perflab/v1/outbox.pb.h"

namespace perflab::controller {

// Carries out the request, and gives the outbox as it then is. One at a time for each outbox.
absl::StatusOr<v1::OutboxState> UpdateOutbox(Store& store, const v1::UpdateOutboxRequest& request);

}  // namespace perflab::controller
