#pragma once

#include <string>
#include "analyzer/web/site.h"
#include "cli/command_line/command.h"

namespace perflab::cli {

// The flags of the web view, which `up` and `analyzer` share.
class WebFlags {
 public:
  Flags flags();

  // A process whose gRPC port is not the usual one may be beside another, so it takes any port.
  absl::StatusOr<analyzer::WebOptions> Options(bool usual_port, const std::string& advertise) const;

 private:
  std::string listen_;
  std::string url_;
  std::string certificate_;
  std::string key_;
  bool open_reading_ = false;
};

}  // namespace perflab::cli
