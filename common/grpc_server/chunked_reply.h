#pragma once

#include <utility>

#include "common/grpc_server/server.h"
#include "common/rpc/chunk_size.h"
#include "common/status/status.h"
#include "google/protobuf/repeated_ptr_field.h"

namespace perflab::rpc {

// Sends all but `field` first, and then its items in messages of a size that gRPC takes.
template <typename Message, typename Item>
absl::Status SendInChunks(absl::StatusOr<Message> whole,
                          google::protobuf::RepeatedPtrField<Item>* (Message::*field)(),
                          grpc::ServerWriter<Message>& writer) {
  ASSIGN_OR_RETURN(Message chunk, std::move(whole));
  google::protobuf::RepeatedPtrField<Item> items;
  items.Swap((chunk.*field)());
  size_t bytes = kChunkBytes;  // Counts as full, so that the first message has no items.
  for (Item& item : items) {
    if (bytes >= kChunkBytes) {
      RETURN_IF_ERROR(StatusOfWrite(writer.Write(std::exchange(chunk, {}))));
      bytes = 0;
    }
    bytes += item.ByteSizeLong();
    (chunk.*field)()->Add(std::move(item));
  }
  return StatusOfWrite(writer.Write(chunk));
}

}  // namespace perflab::rpc
