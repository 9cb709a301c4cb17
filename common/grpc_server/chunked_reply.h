#pragma once

#include "common/grpc_client/client.h"
#include "common/grpc_server/server.h"
#include "google/protobuf/repeated_ptr_field.h"

namespace perflab::rpc {

// Sends all but `field` first, and then its items in messages of a size that gRPC takes.
template <typename Message, typename Item>
absl::Status SendInChunks(absl::StatusOr<Message> whole,
                          google::protobuf::RepeatedPtrField<Item>* (Message::*field)(),
                          grpc::ServerWriter<Message>& writer) {
  ASSIGN_OR_RETURN(Message piece, std::move(whole));
  google::protobuf::RepeatedPtrField<Item> items;
  items.Swap((piece.*field)());
  size_t bytes = kChunkBytes;
  for (Item& item : items) {
    if (bytes >= kChunkBytes) {
      RETURN_IF_ERROR(StatusOfWrite(writer.Write(std::exchange(piece, {}))));
      bytes = 0;
    }
    bytes += item.ByteSizeLong();
    (piece.*field)()->Add(std::move(item));
  }
  return StatusOfWrite(writer.Write(piece));
}

}  // namespace perflab::rpc
