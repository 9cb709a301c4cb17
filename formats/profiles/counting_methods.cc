#include "formats/profiles/counting_methods.h"

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"

namespace perflab::profiles {
namespace {

// Callgrind overlooks a pattern with a * in its middle if another starts in the same way.
std::vector<std::string> GoogleBenchmarkOptions() {
  const std::string state = "_ZN9benchmark5State";
  return {"--dump-before=" + state + "16StartKeepRunningEv",
          "--zero-before=" + state + "12ResumeTimingEv",
          "--dump-before=" + state + "11PauseTimingEv",
          "--dump-before=" + state + "17FinishKeepRunningEv"};
}

// Older versions let the compiler inline the chronometer, which leaves the call around it.
std::vector<std::string> Catch2Options() {
  const std::string call = "_ZNK5Catch9Benchmark6Detail17BenchmarkFunction5model*";
  std::vector<std::string> options = {"--zero-before=" + call, "--dump-after=" + call,
                                      "--dump-before=_ZN5Catch10RunContext14benchmarkEnded*"};
  for (const char* clock : {"NSt6chrono3_V212steady_clock", "NSt3__16chrono12steady_clock"}) {
    const std::string model = absl::StrCat("_ZN5Catch9Benchmark6Detail16ChronometerModelI", clock);
    options.push_back("--zero-before=" + model + "EE5startEv");
    options.push_back("--dump-before=" + model + "EE6finishEv");
  }
  return options;
}

std::vector<std::string> CriterionOptions() {
  std::vector<std::string> loops = {"_RINv*Bencher*iter*"};
  for (const char* bencher : {"16Bencher$LT$M$GT$", "25AsyncBencher$LT$A$C$M$GT$"}) {
    for (const char* loop : {"4iter", "11iter_custom", "12iter_batched", "16iter_batched_ref"})
      loops.push_back(absl::StrCat("_ZN9criterion7bencher", bencher, loop, "17h*"));
  }
  std::vector<std::string> options;
  for (const std::string& loop : loops)
    options.insert(options.end(), {"--zero-before=" + loop, "--dump-after=" + loop});
  return options;
}

std::vector<std::string> TimedLoopOptions(absl::string_view format) {
  if (format == "catch2") return Catch2Options();
  if (format == "criterion") return CriterionOptions();
  return GoogleBenchmarkOptions();
}

std::vector<std::vector<Dump>> LastOfCatch2(std::span<const Dump> dumps) {
  std::vector<std::vector<Dump>> samples;
  std::vector<Dump> last;
  bool has_chronometer = false;
  for (const Dump& dump : dumps) {
    const bool finishes = absl::StrContains(dump.trigger, "6finishEv");
    has_chronometer = has_chronometer || finishes;
    if (finishes || (!has_chronometer && absl::StrContains(dump.trigger, "4callE"))) last = {dump};
    if (!absl::StrContains(dump.trigger, "benchmarkEnded")) continue;
    samples.push_back(std::exchange(last, {}));
    has_chronometer = false;
  }
  return samples;
}

}  // namespace

CountingMethod CountingMethodOf(absl::string_view format) {
  if (format == "go") return CountingMethod::kGo;
  if (absl::StartsWith(format, "benchmarkdotnet") || format == "jmh" ||
      format == "pytest-benchmark")
    return CountingMethod::kRate;
  const bool has_loop = format.empty() || absl::StartsWith(format, "google-benchmark") ||
                        format == "catch2" || format == "criterion";
  return has_loop ? CountingMethod::kLoop : CountingMethod::kLaunch;
}

// Catch2 calibrates its clock for most of a second, and each reading is a system call.
int ClockScaleOf(absl::string_view format) { return format == "catch2" ? 100 : 1; }

std::vector<std::string> CallgrindDumpOptions(absl::string_view format) {
  // Or a child would count its parent's instructions again, and what precedes an exec would be
  // lost. Each such dump needs a file of its own, as the next program starts the usual one anew.
  if (CountingMethodOf(format) != CountingMethod::kLoop)
    return {"--dump-before=fork", "--dump-before=vfork", "--dump-before=posix_spawn*",
            "--dump-before=execve"};
  std::vector<std::string> options = TimedLoopOptions(format);
  options.emplace_back("--combine-dumps=yes");
  if (format.empty()) options.emplace_back("--dump-before=fork");
  return options;
}

std::vector<std::vector<Dump>> LastSamples(absl::string_view format, std::span<const Dump> dumps) {
  if (format == "catch2") return LastOfCatch2(dumps);
  std::vector<Dump> last;
  bool in_loop = false;
  for (const Dump& dump : dumps) {
    if (absl::StrContains(dump.trigger, "Bencher")) last = {dump};
    if (in_loop) last.push_back(dump);
    if (absl::StrContains(dump.trigger, "StartKeepRunning")) {
      last.clear();
      in_loop = true;
    }
    if (absl::StrContains(dump.trigger, "FinishKeepRunning")) in_loop = false;
  }
  if (last.empty()) return {};
  return {last};
}

}  // namespace perflab::profiles
