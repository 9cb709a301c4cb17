#pragma once

#include "controller/store/store.h"
#include "perflab/v1/admin.pb.h"

namespace perflab::controller {

// Reads every record, and reports those that are unreadable, repeated or at odds with others.
// `store` must not change meanwhile.
v1::CheckResponse CheckRecords(const Store& store);

}  // namespace perflab::controller
