// One spelling for each operating system and architecture.
#pragma once

#include <string>

#include "absl/strings/string_view.h"

namespace perflab::formats {

// "x64", "x86", "arm64" or "arm" for their many spellings; anything else in lower case.
std::string NormaliseArch(absl::string_view written);

// The family of a system's name or description: "linux" for "Ubuntu 22.04", "macos" for "Darwin",
// "windows" for "win32". Anything else gives its first word in lower case.
std::string NormaliseOs(absl::string_view written);

// Equal for the spellings of one model: "Intel(R) Core(TM) i7-8700K CPU @ 3.70GHz" and "Intel Core
// i7-8700K CPU 3.70GHz (Coffee Lake)". Empty for "Unknown processor".
std::string ProcessorModel(absl::string_view written);

// The architecture that a Python process was built for. `machine` is the system's, which differs
// under a 32-bit or emulated build; `compiler` and `version` are as Python reports them.
std::string PythonProcessArch(absl::string_view machine, absl::string_view compiler,
                              absl::string_view version);

}  // namespace perflab::formats
