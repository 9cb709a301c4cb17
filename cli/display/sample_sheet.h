#pragma once

#include <map>

#include "common/output/sheet.h"
#include "perflab/v1/controller.pb.h"

namespace perflab::cli {

// Writes a stream of launches with one row a sample. It holds one launch at a time.
class SampleSheet {
 public:
  explicit SampleSheet(output::Destination destination);

  void Add(const v1::ReadLaunchesResponse& response);

  // Must be called last. Gives the number of rows.
  size_t Finish();

 private:
  void Write(const v1::Launch& launch);

  output::Sheet sheet_;
  std::map<uint32_t, v1::Subject> subjects_;
  std::map<std::string, v1::Revision> revisions_;
  std::vector<v1::Launch> unwritten_;
  uint64_t processes_ = 0;
};

}  // namespace perflab::cli
