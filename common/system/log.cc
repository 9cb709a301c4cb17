#include "common/system/log.h"

#include <atomic>
#include <cstdio>

#include "absl/time/clock.h"
#include "absl/time/time.h"
#include "common/text/escape.h"

namespace perflab::system {
namespace {

std::atomic<bool> log_is_silent = false;

}  // namespace

void LogLine(absl::string_view message) {
  if (log_is_silent) return;
  const std::string line =
      absl::StrCat(absl::FormatTime("%Y-%m-%dT%H:%M:%SZ ", absl::Now(), absl::UTCTimeZone()),
                   text::Printable(message), "\n");
  std::fputs(line.c_str(), stderr);
}

void SilenceLog() { log_is_silent = true; }

}  // namespace perflab::system
