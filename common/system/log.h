// The log of a long-running program, on standard error. Any thread may log.
#pragma once

#include <cstdio>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/string_view.h"

namespace perflab::system {

using LogFields = std::vector<std::pair<std::string, std::string>>;

// Writes one dated line. With PERFLAB_LOG_FORMAT=json it is an object, which has the fields too.
void LogEvent(absl::string_view message, const LogFields& fields = {});

template <typename... Parts>
void Log(const Parts&... parts) {
  LogEvent(absl::StrCat(parts...));
}

// Logs to `stream` in place of standard error, or nowhere if it is null.
void LogTo(std::FILE* stream);

// For a lab that runs inside a client command.
inline void SilenceLog() { LogTo(nullptr); }

}  // namespace perflab::system
