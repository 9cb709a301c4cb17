#pragma once

#include "perflab/v1/matrix.pb.h"

namespace perflab::model {

// Merges a piece of a stream into the whole.
template <typename Message>
void MergeStreamed(Message& piece, Message& whole) {
  whole.MergeFrom(piece);
}

// A large matrix is worth moving.
inline void MergeStreamed(v1::Matrix& piece, v1::Matrix& whole) {
  for (v1::Row& row : *piece.mutable_rows()) whole.mutable_rows()->Add(std::move(row));
  piece.clear_rows();
  whole.MergeFrom(piece);
}

}  // namespace perflab::model
