// Takes a project through any order of results, late ones too, force pushes, mutes, restarts and
// triage: the series store, detection, an alert's life and its report.
#include <fuzzer/FuzzedDataProvider.h>

#include <array>
#include <cmath>
#include <cstdint>

#include "analyzer/report/alert_report.h"
#include "config/parse.h"
#include "model/alert_lifecycle.h"
#include "model/alert_queries.h"
#include "tests/analyzer/stored_series.h"
#include "tests/fuzz/require.h"

namespace perflab::fuzz {
namespace {

constexpr int kMostRevisions = 500;
constexpr int kMostLaunches = 700;

class Scenario {
 public:
  explicit Scenario(FuzzedDataProvider& choices) : choices_(choices) {
    *project_.tracked.mutable_config() =
        config::ParseConfig("project = 'p'", "perflab.toml").value();
    project_.investigates = choices.ConsumeBool();
    for (const char* name : {"a", "b"}) {
      v1::Subject subject;
      subject.set_benchmark(name);
      subject.set_metric("time");
      subject.set_unit("ns");
      subject.set_direction(v1::DIRECTION_LOWER_IS_BETTER);
      project_.stored.IdOf(subject);
    }
  }

  void Run() {
    constexpr int kMostSteps = 16;
    for (int step = 0; step < kMostSteps && choices_.remaining_bytes() > 0; ++step) {
      (this->*choices_.PickValueInArray(kSteps))();
      const std::vector<v1::Alert> before = project_.alerts;
      project_.Detect(choices_.ConsumeIntegralInRange(0, 7) == 7);
      for (size_t at = 0; at < before.size(); ++at) {
        const v1::Alert& now = project_.alerts[at];
        Require(now.assignee() == before[at].assignee(), "detection keeps the assignee");
        Require(model::CountNotes(now) == model::CountNotes(before[at]), "and the notes");
      }
    }
    for (const v1::Alert& alert : project_.alerts) {
      const analyzer::BranchHistory series =
          analyzer::SeriesForReport(project_.Reader(), alert).value();
      Require(analyzer::ReportOf({alert, project_.tracked, series, {}}, output::Style::kMarkdown)
                      .body()
                      .size() <= analyzer::kLargestIssueBody,
              "a report fits an issue");
    }
  }

 private:
  void Measure() {
    const int first = choices_.ConsumeBool() ? next_ : choices_.ConsumeIntegralInRange(0, next_);
    const int end = std::min(kMostRevisions, first + choices_.ConsumeIntegralInRange(1, 160));
    const int stride = choices_.ConsumeIntegralInRange(1, 4);
    v1::Launch launch;
    launch.set_machine(choices_.PickValueInArray({"one", "two", "three"}));
    launch.mutable_facts()->set_os_version(choices_.PickValueInArray({"", "", "1", "2"}));
    if (choices_.ConsumeBool()) launch.set_purpose(v1::PURPOSE_IMPORT);
    if (choices_.ConsumeIntegralInRange(0, 7) == 7)
      launch.mutable_conditions()->set_disturbance("busy");
    const std::array levels = {Level(), Level()};
    const double slope = choices_.PickValueInArray({0.0, 0.0, 0.001, -0.001});
    for (int revision = first; revision < end && ++launches_ < kMostLaunches; revision += stride) {
      launch.clear_measurements();
      for (uint32_t subject = 0; subject < levels.size(); ++subject) {
        if (std::isnan(levels[subject])) continue;
        v1::Measurement& measurement = *launch.add_measurements();
        measurement.set_subject(subject + 1);
        measurement.add_samples(levels[subject] *
                                (1 + slope * revision + 0.001 * (revision * 7 % 11)));
      }
      project_.stored.Add(revision, launch);
    }
    next_ = std::max(next_, end);
  }

  // Not a number for a benchmark that is not measured.
  double Level() {
    return choices_.PickValueInArray(
        {100.0, 100.0, 104.0, 130.0, 200.0, 60.0, 0.0, -5.0, 1e300, double{NAN}});
  }

  void ForcePush() {
    auto& revisions = project_.stored.revisions;
    revisions.erase(revisions.lower_bound(choices_.ConsumeIntegralInRange(0, next_)),
                    revisions.end());
  }

  void Mute() {
    project_.tracked.clear_mutes();
    if (choices_.ConsumeBool())
      project_.tracked.add_mutes()->set_benchmarks(choices_.PickValueInArray({"a", "*"}));
  }

  void Restart() { project_.Restart(); }

  void Decide() {
    if (project_.alerts.empty()) return;
    v1::Alert& alert =
        project_.alerts[choices_.ConsumeIntegralInRange<size_t>(0, project_.alerts.size() - 1)];
    model::alert_event::Triaged triaged;
    triaged.request.set_state(choices_.PickValueInArray(
        {v1::Alert::STATE_OPEN, v1::Alert::STATE_ACCEPTED, v1::Alert::STATE_NOISE}));
    triaged.request.set_assignee("jit");
    triaged.request.set_note("seen");
    const model::alert_event::ConfirmationDecided judged{choices_.PickValueInArray(
        {v1::CONFIRMATION_CONFIRMED, v1::CONFIRMATION_REFUTED, v1::CONFIRMATION_IMPOSSIBLE})};
    alert = model::NextAlert(alert, choices_.ConsumeBool() ? model::AlertEvent(triaged) : judged,
                             absl::UnixEpoch());
  }

  static constexpr std::array kSteps = {
      &Scenario::Measure, &Scenario::Measure, &Scenario::Measure, &Scenario::ForcePush,
      &Scenario::Mute,    &Scenario::Restart, &Scenario::Decide};

  FuzzedDataProvider& choices_;
  test::DetectedProject project_;
  int next_ = 0;
  int launches_ = 0;
};

}  // namespace
}  // namespace perflab::fuzz

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  FuzzedDataProvider choices(data, size);
  perflab::fuzz::Scenario(choices).Run();
  return 0;
}
