#include "controller/interpretation/service_launch.h"

#include <algorithm>

#include "absl/strings/match.h"
#include "absl/strings/str_format.h"
#include "common/text/escape.h"
#include "controller/interpretation/launch_output.h"

namespace perflab::controller {
namespace {

using formats::Measurement;
using Measurements = std::vector<Measurement>;

double LargestOf(const Measurement& one) {
  if (one.summary) return one.summary->centre;
  double largest = 0;
  for (const std::vector<double>& samples : one.launches)
    largest = std::max(largest, std::ranges::max(samples));
  return largest;
}

// As the load tool counted them, or else by its rate. 0 if it tells neither.
double RequestsIn(const Measurements& all, const v1::ServerResult& server) {
  double counted = 0;
  const Measurement* rate = nullptr;
  for (const Measurement& one : all) {
    counted += one.last_operations;
    if (rate == nullptr && one.metric == formats::kThroughput && absl::EndsWith(one.unit, "/s"))
      rate = &one;
  }
  if (counted > 0 || rate == nullptr) return counted;
  return LargestOf(*rate) * static_cast<double>(server.load_ns()) / 1e9;
}

// Empty if the server answered as well as the suite demands.
std::string ErrorsIn(const Measurements& all, double requests, double max_errors) {
  for (const Measurement& one : all) {
    const std::string name = text::Printable(one.benchmark);
    if (one.outcome == formats::Outcome::kFailed)
      return absl::StrCat(name, " failed: ", text::Printable(one.message));
    if (one.outcome != formats::Outcome::kOk ||
        !absl::EqualsIgnoreCase(one.metric, formats::kErrors))
      continue;
    const double errors = LargestOf(one);
    if (one.unit != "%" && errors > 0 && requests == 0)
      return absl::StrFormat("%g requests failed (%s), and nothing says of how many", errors, name);
    const double percent =
        one.unit == "%" || errors == 0 ? errors : 100 * errors / std::max(requests, errors);
    if (percent > 100 * max_errors) {
      return absl::StrFormat("%.3g%% of the requests failed (%s), and max_errors is %g%%", percent,
                             name, 100 * max_errors);
    }
  }
  return "";
}

// The server's figures stand beside the load's, unless the load has several benchmarks.
std::string BenchmarkOfServer(const SuitePlan& plan, const v1::StepTag& tag,
                              const Measurements& all) {
  const bool is_one = !all.empty() && std::ranges::all_of(all, [&](const Measurement& one) {
    return one.benchmark == all.front().benchmark;
  });
  if (is_one) return all.front().benchmark;
  return tag.listed().empty() ? plan.suite().name() : tag.listed(0);
}

Interpretation Failed(const SuitePlan& plan, const v1::StepResult& result, std::string failure) {
  Interpretation found{.failure = std::move(failure)};
  if (!plan.suite().load_on().empty() && absl::StrContains(result.log_tail(), "connect")) {
    found.hints = {absl::StrCat("the load of suite ", text::Quoted(plan.suite().name()),
                                " comes from another machine, so the server must listen on {host}; "
                                "if it is reached by another address than the controller sees, "
                                "give its machine the label address=HOST")};
  }
  return found;
}

}  // namespace

Interpretation InterpretServiceLaunch(const SuitePlan& plan, const v1::StepResult& result,
                                      const std::string& collected) {
  if (!result.failure().empty()) return Failed(plan, result, result.failure());
  if (!result.exit_failure().empty()) return Failed(plan, result, result.exit_failure());
  Interpretation found{.format = plan.suite().format()};
  // Also what the run's filters leave out, since that hides no error.
  Measurements all;
  if (!plan.IsTimedCommand()) {
    found = InterpretLaunch(plan.run(), plan, result, collected);
    const auto reading = ReadOutput(collected, plan.suite().format(), plan.suite().pattern());
    if (!reading.ok()) return found;
    all = formats::MergedResults(*reading).measurements;
  }
  const v1::ServerResult& server = result.server();
  const double requests = RequestsIn(all, server);
  if (std::string errors = ErrorsIn(all, requests, plan.suite().max_errors()); !errors.empty())
    return {.failure = std::move(errors)};

  // It follows the answers' length too, so a shorter answer would be Slower.
  std::erase_if(found.measurements,
                [](const Measurement& one) { return one.metric == "bytes_per_second"; });

  const std::string benchmark = BenchmarkOfServer(plan, result.tag(), all);
  if (found.measurements.empty() && result.tag().listed().empty() && !plan.Wants(benchmark))
    return found;
  const auto add = [&](absl::string_view metric, absl::string_view unit, double value) {
    if (value <= 0) return;
    // The load tool's own would pass for the server's.
    std::erase_if(found.measurements, [&](const Measurement& one) {
      return one.benchmark == benchmark && one.metric == metric;
    });
    found.measurements.push_back(formats::SingleValueMeasurement(benchmark, metric, unit, value));
  };
  const auto cpu_ns = static_cast<double>(server.cpu_ns());
  if (plan.IsTimedCommand()) {
    add(formats::kTime, formats::kNanoseconds, static_cast<double>(server.load_ns()));
    add(formats::kCpuTime, formats::kNanoseconds, cpu_ns);
  } else if (requests > 0) {
    add(formats::kCpuTimePerRequest, formats::kNanoseconds, cpu_ns / requests);
  } else {
    found.hints.push_back(absl::StrCat("the load of suite ", text::Quoted(plan.suite().name()),
                                       " states no throughput, so there is no ",
                                       formats::kCpuTimePerRequest));
  }
  if (cpu_ns <= 0) {
    found.hints.push_back(absl::StrCat(
        "the CPU time of the server of suite ", text::Quoted(plan.suite().name()),
        " is not known; its work is not done by processes that it starts and waits for"));
  }
  add(formats::kStartupTime, formats::kNanoseconds, static_cast<double>(server.startup_ns()));
  add(formats::kPeakMemory, formats::kBytes, static_cast<double>(server.peak_memory_bytes()));
  return found;
}

}  // namespace perflab::controller
