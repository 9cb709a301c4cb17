#include "cli/server/controller_flags.h"

#include "analyzer/pacing/extra_rounds.h"
#include "analyzer/pacing/job_pacer.h"
#include "cli/command_line/flag_values.h"

namespace perflab::cli {

Flags ControllerFlags::flags() {
  return {{"--data", "DIR", "Where the lab keeps its results and secrets", &data},
          {"--listen", "HOST:PORT", "Where to serve gRPC; port 0 picks a free one", &listen},
          {"--advertise", "HOST", "The host that other machines are told to call", &advertise},
          {"--metrics", "HOST:PORT", "Serve Prometheus metrics there, over TLS", &metrics},
          {"--lease", "TIME", "Take a job from a machine that is silent for this long", &lease},
          {"--offline-limit", "TIME", "Fail the jobs of a machine that is away for this long",
           &offline_limit},
          {"--attempts", "N", "Fail a job after this many faults of the lab in a row", &attempts},
          {"--backoff", "TIME", "The first pause after such a fault", &backoff},
          {"--keep-logs", "TIME", "Delete jobs' logs after this long", &keep_logs},
          {"--keep-raw", "TIME", "Delete raw result files, but not their results, after this long",
           &keep_raw},
          {"--min-free", "MIB", "Refuse new runs and results while the disk has less free",
           &reserved_mib}};
}

absl::StatusOr<controller::ControllerOptions> ControllerFlags::Options() const {
  controller::ControllerOptions options{.data = data,
                                        .advertise = advertise,
                                        .reserved_bytes = uint64_t{reserved_mib} << 20U,
                                        .extra_rounds_rule = analyzer::NextExtraRounds,
                                        .pacer = analyzer::NewPacer};
  if (data.empty()) return BadInput("--data is empty; give a folder");
  ASSIGN_OR_RETURN(options.listen, WithContext("--listen", rpc::Address::Parse(listen)));
  if (!metrics.empty()) {
    ASSIGN_OR_RETURN(options.metrics, WithContext("--metrics", rpc::Address::Parse(metrics)));
  }
  ASSIGN_OR_RETURN(options.limits.lease, ParseDuration("--lease", lease));
  ASSIGN_OR_RETURN(options.limits.offline, ParseDuration("--offline-limit", offline_limit));
  ASSIGN_OR_RETURN(options.limits.backoff, ParseDuration("--backoff", backoff));
  ASSIGN_OR_RETURN(options.retention.logs, ParseDuration("--keep-logs", keep_logs));
  ASSIGN_OR_RETURN(options.retention.raw_files, ParseDuration("--keep-raw", keep_raw));
  options.limits.attempts = static_cast<uint32_t>(std::min<uint64_t>(attempts, UINT32_MAX));
  return options;
}

}  // namespace perflab::cli
