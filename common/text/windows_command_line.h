// Windows passes a program one line, which the program splits into arguments itself.
#pragma once

#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"

namespace perflab::text {

// The arguments that make cmd.exe run `script` as it is written.
std::vector<std::string> CmdArguments(std::string script);

// `word` as it must stand after an opening quote. `closed` says that the closing quote follows it
// at once.
std::string InsideWindowsQuotes(absl::string_view word, bool closed, bool through_cmd);

// The line that the C runtime splits back into `arguments`. Fails if Windows would refuse it.
absl::StatusOr<std::string> WindowsCommandLine(const std::vector<std::string>& arguments);

}  // namespace perflab::text
