// The files of drivers/dotnet, which the controller sends to agents as it does a commit's.
#pragma once

#include "absl/strings/string_view.h"

namespace perflab::drivers {

// A gzipped tar.
absl::string_view DotNetArchive();

// A digest of the files, which stands where a commit's hash would.
const char* DotNetId();

}  // namespace perflab::drivers
