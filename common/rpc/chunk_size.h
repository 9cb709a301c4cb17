#pragma once

#include <cstddef>

namespace perflab::rpc {

// What is too large for one gRPC message is streamed in chunks of this size.
constexpr size_t kChunkBytes = size_t{1} << 20U;

}  // namespace perflab::rpc
