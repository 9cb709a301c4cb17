#include "agent/machine/doctor.h"

#include <algorithm>

#include "absl/strings/str_format.h"
#include "absl/time/clock.h"
#include "agent/machine/platform.h"
#include "common/status/status.h"

namespace perflab::agent {
namespace {

constexpr int kDoctorSamples = 400;
constexpr int kStepsInSample = 5'000'000;

// Arithmetic in registers, whose time would never vary on a quiet machine.
double SecondsOfFixedWork() {
  const auto start = std::chrono::steady_clock::now();
  uint64_t state = 1;
  for (int step = 0; step < kStepsInSample; ++step)
    state = (state ^ (state >> 7U)) * 0x9E3779B97F4A7C15U;
  [[maybe_unused]] const volatile uint64_t kept = state;
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

constexpr const char* kNotReported = "not reported";

const char* TurboText(const v1::Conditions& conditions) {
  if (!conditions.has_turbo()) return kNotReported;
  return conditions.turbo() ? "on" : "off";
}

}  // namespace

absl::Status RunDoctor(const std::vector<int>& cpus, std::ostream& out) {
  if (!cpus.empty()) RETURN_IF_ERROR(PinThread(cpus).status());
  const MachineState start = ReadMachineState();
  absl::SleepFor(absl::Seconds(1));
  v1::Conditions conditions = ConditionsBetween(start, ReadMachineState(), absl::ZeroDuration(), 0);
  std::vector<double> times(kDoctorSamples);
  std::ranges::generate(times, SecondsOfFixedWork);
  conditions.set_throttled(ReadMachineState().throttlings > start.throttlings);
  std::ranges::sort(times);
  const double noise =
      (times[kDoctorSamples * 9 / 10] - times[kDoctorSamples / 10]) / times[kDoctorSamples / 2];

  const v1::Facts facts = DetectFacts();
  out << absl::StrFormat("Machine   %s, %s, %d cores\n", facts.os_version(), facts.processor(),
                         facts.cores())
      << absl::StrFormat(
             "Noise     %.1f%% between the 10th and 90th percentile of %d equal pieces of work\n",
             100 * noise, kDoctorSamples)
      << absl::StrFormat("Load      %.1f cores at rest\n", conditions.load()) << "Governor  "
      << (conditions.governor().empty() ? kNotReported : conditions.governor()) << "\n"
      << "Turbo     " << TurboText(conditions) << "\n\n";
  const std::vector<std::string> advice = AdviceFor(conditions, noise);
  for (const std::string& line : advice) out << "- " << line << "\n";
  if (advice.empty()) out << "Nothing to change.\n";
  return absl::OkStatus();
}

}  // namespace perflab::agent
