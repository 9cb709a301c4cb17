// What long-running programs say of themselves, on standard error. Any thread may log.
#pragma once

#include "absl/strings/str_cat.h"
#include "absl/strings/string_view.h"

namespace perflab::system {

// Writes one dated line.
void LogLine(absl::string_view message);

template <typename... Parts>
void Log(const Parts&... parts) {
  LogLine(absl::StrCat(parts...));
}

// For a lab that runs inside a client command.
void SilenceLog();

}  // namespace perflab::system
