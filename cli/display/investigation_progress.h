#pragma once

#include <string>

#include "perflab/v1/investigation.pb.h"

namespace perflab::cli {

// Tells on standard error what each experiment showed, and which commits are still suspected.
class InvestigationProgressDisplay {
 public:
  void Show(const v1::Investigation& investigation);

 private:
  int experiments_shown_ = 0;
  std::string suspected_;
  std::string problem_;  // As it was last told.
};

}  // namespace perflab::cli
