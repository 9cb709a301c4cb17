#pragma once

#include <functional>

#include "controller/store/store.h"
#include "perflab/v1/series.pb.h"

namespace perflab::controller {

// Streams points through `send`, holding one revision at a time. It reads only the blocks that
// hold a series which is still wanted.
absl::Status ReadPoints(const Store& store, const v1::ReadPointsRequest& request,
                        const std::function<absl::Status(const v1::ReadPointsResponse&)>& send);

}  // namespace perflab::controller
