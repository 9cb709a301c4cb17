#include "common/system/log.h"

#include <atomic>
#include <cstdio>
#include <nlohmann/json.hpp>
#include "absl/time/clock.h"
#include "common/system/environment.h"
#include "common/text/escape.h"

namespace perflab::system {
namespace {

std::atomic<std::FILE*> log_stream = stderr;

}  // namespace

void LogEvent(absl::string_view message, const LogFields& fields) {
  std::FILE* const stream = log_stream;
  if (stream == nullptr) return;
  const std::string time =
      absl::FormatTime("%Y-%m-%dT%H:%M:%E3SZ", absl::Now(), absl::UTCTimeZone());
  std::string line = absl::StrCat(time, " ", text::Printable(message));
  if (Environment("PERFLAB_LOG_FORMAT") == "json") {
    nlohmann::ordered_json event = {{"time", time}, {"message", std::string(message)}};
    for (const auto& [name, value] : fields) event[name] = value;
    line = event.dump(-1, ' ', /*ensure_ascii=*/true, nlohmann::json::error_handler_t::replace);
  }
  std::fputs((line + "\n").c_str(), stream);
  std::fflush(stream);
}

void LogTo(std::FILE* stream) { log_stream = stream; }

}  // namespace perflab::system
