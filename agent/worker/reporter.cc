#include "agent/worker/reporter.h"

#include <algorithm>
#include <utility>

#include "common/protocol/time.h"

namespace perflab::agent {
namespace {

constexpr std::chrono::seconds kLongestUploadWait(10);
constexpr absl::Duration kLongLaunch = absl::Seconds(1);

}  // namespace

void Reporter::Log(std::string log, std::string phase) {
  *unsent_.mutable_log() += log_.Filter(std::move(log));
  if (!phase.empty()) unsent_.set_phase(std::move(phase));
  if (!observation_) SendHeld();
}

void Reporter::AddResult(const v1::StepTag& tag, TaskOutcome outcome) {
  v1::StepResult& result = *unsent_.mutable_result();
  result = std::move(outcome.result);
  *result.mutable_tag() = tag;
  result.set_log_tail(log_.Masked(result.log_tail()));
  if (result.has_server())
    result.mutable_server()->set_log_tail(log_.Masked(result.server().log_tail()));
  HoldUnsent(std::move(outcome.collected));
  if (!observation_) SendHeld();
}

void Reporter::Send(const v1::Report& report) {
  if (observation_) EndObservation();
  unsent_.MergeFrom(report);
  HoldUnsent();
  SendHeld();
}

void Reporter::BeginLaunch() {
  if (!observation_) {
    SendHeld();
    outbox_->Drain(kLongestUploadWait);
    observation_ = {.start = protocol::SteadyNow(), .before = options_.read_machine_state()};
  }
  launch_start_ = protocol::SteadyNow();
}

void Reporter::OnLaunchStillRunning() {
  if (protocol::SteadyNow() - launch_start_ >= kLongLaunch) SendHeld();
}

std::optional<v1::Conditions> Reporter::EndLaunch(absl::Duration wall, absl::Duration cpu) {
  observation_->launches_cpu += cpu;
  observation_->launches_wall += wall;
  if (protocol::SteadyNow() - observation_->start < options_.shortest_observation)
    return std::nullopt;
  return EndObservation();
}

v1::Conditions Reporter::EndObservation() {
  const Observation observation = *std::exchange(observation_, std::nullopt);
  const absl::Duration between =
      protocol::SteadyNow() - observation.start - observation.launches_wall;
  // Between launches, the agent itself counts as keeping one core busy.
  const absl::Duration own_cpu = observation.launches_cpu + std::max(between, absl::ZeroDuration());
  v1::Conditions conditions = ConditionsBetween(observation.before, options_.read_machine_state(),
                                                own_cpu, options_.max_load);
  for (auto& [report, collected] : held_) {
    if (report.has_result()) *report.mutable_result()->mutable_conditions() = conditions;
  }
  return conditions;
}

void Reporter::Flush() {
  if (observation_) EndObservation();
  SendHeld();
  outbox_->Drain(kLongestUploadWait);
}

void Reporter::HoldUnsent(std::string collected) {
  held_.push_back({std::exchange(unsent_, {}), std::move(collected)});
}

void Reporter::SendHeld() {
  if (!unsent_.log().empty() || !unsent_.phase().empty()) HoldUnsent();
  for (auto& [report, collected] : held_) {
    *report.mutable_lease() = lease_;
    report.set_more(&report != &held_.back().report);
    outbox_->Push(std::move(report), std::move(collected));
  }
  held_.clear();
}

}  // namespace perflab::agent
