#pragma once

#include "absl/strings/string_view.h"
#include "perflab/v1/lab.pb.h"

namespace perflab::agent {

// The operating system, architecture and processor, from /etc/os-release, `uname -m` and
// /proc/cpuinfo.
v1::Facts ParseLinuxFacts(absl::string_view os_release, absl::string_view machine,
                          absl::string_view cpuinfo);

}  // namespace perflab::agent
