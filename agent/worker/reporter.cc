#include "agent/worker/reporter.h"

#include "common/protocol/time.h"

namespace perflab::agent {
namespace {

constexpr std::chrono::seconds kLongestUploadWait(10);
constexpr absl::Duration kLongLaunch = absl::Seconds(1);

}  // namespace

void Reporter::Log(std::string log, std::string phase) {
  *unsent_.mutable_log() += log_.Filter(std::move(log));
  if (!phase.empty()) unsent_.set_phase(std::move(phase));
  if (!window_) SendHeld();
}

void Reporter::Result(const v1::StepTag& tag, TaskOutcome outcome) {
  v1::StepResult& result = *unsent_.mutable_result() = std::move(outcome.result);
  *result.mutable_tag() = tag;
  result.set_log_tail(log_.Masked(result.log_tail()));
  if (result.has_server())
    result.mutable_server()->set_log_tail(log_.Masked(result.server().log_tail()));
  held_.emplace_back(std::exchange(unsent_, {}), std::move(outcome.collected));
  if (!window_) SendHeld();
}

void Reporter::Send(const v1::Report& report) {
  if (window_) CloseWindow();
  unsent_.MergeFrom(report);
  held_.emplace_back(std::exchange(unsent_, {}), "");
  SendHeld();
}

void Reporter::BeginLaunch() {
  if (!window_) {
    SendHeld();
    outbox_->Drain(kLongestUploadWait);
    window_ = {.start = results::SteadyNow(), .before = options_.vitals()};
  }
  launch_start_ = results::SteadyNow();
}

void Reporter::StillLaunching() {
  if (results::SteadyNow() - launch_start_ >= kLongLaunch) SendHeld();
}

std::optional<v1::Conditions> Reporter::EndLaunch(absl::Duration wall, absl::Duration cpu) {
  window_->own += cpu;
  window_->launched += wall;
  if (results::SteadyNow() - window_->start < options_.window) return std::nullopt;
  return CloseWindow();
}

v1::Conditions Reporter::CloseWindow() {
  const Window window = *std::exchange(window_, std::nullopt);
  const absl::Duration between = results::SteadyNow() - window.start - window.launched;
  v1::Conditions conditions =
      ConditionsBetween(window.before, options_.vitals(),
                        window.own + std::max(between, absl::ZeroDuration()), options_.max_load);
  for (auto& [report, collected] : held_) {
    if (report.has_result()) *report.mutable_result()->mutable_conditions() = conditions;
  }
  return conditions;
}

void Reporter::Flush() {
  if (window_) CloseWindow();
  SendHeld();
  outbox_->Drain(kLongestUploadWait);
}

void Reporter::SendHeld() {
  if (!unsent_.log().empty() || !unsent_.phase().empty())
    held_.emplace_back(std::exchange(unsent_, {}), "");
  for (auto& [report, collected] : held_) {
    *report.mutable_lease() = lease_;
    report.set_more(&report != &held_.back().first);
    outbox_->Push(std::move(report), std::move(collected));
  }
  held_.clear();
}

}  // namespace perflab::agent
