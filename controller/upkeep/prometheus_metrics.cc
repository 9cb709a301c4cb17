#include "controller/upkeep/prometheus_metrics.h"

#include <prometheus/text_serializer.h>
#include "common/protocol/time.h"
#include "model/display_text.h"

namespace perflab::controller {

absl::StatusOr<std::string> MetricsOf(LabState& lab) {
  using prometheus::MetricType;
  std::vector<prometheus::MetricFamily> families;
  const auto family = [&](const char* name, const char* help, MetricType type = MetricType::Gauge) {
    families.push_back({.name = name, .help = help, .type = type});
  };
  const auto sample = [&](auto value, std::vector<prometheus::ClientMetric::Label> labels = {}) {
    prometheus::ClientMetric& metric = families.back().metric.emplace_back();
    metric.label = std::move(labels);
    metric.gauge.value = metric.counter.value = static_cast<double>(value);
  };

  std::vector<v1::Machine> machines = lab.machines.All();
  std::erase_if(machines, [](const v1::Machine& machine) { return !machine.enrolled(); });
  family("perflab_machine", "1 for each machine, with its state and mode.");
  for (v1::Machine& machine : machines) {
    lab.dispatcher.Describe(machine);
    sample(1, {{"machine", machine.name()},
               {"state", model::EnumText(machine.state())},
               {"mode", model::EnumText(machine.standing().mode())}});
  }
  family("perflab_queued_jobs", "Jobs that wait for a machine, or for a pool that it is in.");
  for (const v1::Machine& machine : machines)
    sample(machine.queued_jobs(), {{"machine", machine.name()}});
  family("perflab_attempts_ended_total",
         "Attempts at jobs since the controller started, by the job's next state.",
         MetricType::Counter);
  for (const auto& [state, count] : lab.dispatcher.AttemptsEnded())
    sample(count, {{"state", model::EnumText(state)}});
  for (const auto& [counter, name, help] :
       {std::tuple("run", "perflab_runs_total", "Runs submitted."),
        std::tuple("launch", "perflab_launches_total", "Launches and files taken in.")}) {
    ASSIGN_OR_RETURN(const uint64_t count, lab.store.Counter(counter));
    family(name, help, MetricType::Counter);
    sample(count);
  }
  family("perflab_disk_free_bytes", "Free space on the store's disk.");
  sample(lab.engine->FreeBytes());
  family("perflab_disk_full", "1 while new runs and results are refused for lack of space.");
  sample(!lab.store.CheckSpace().ok());
  return prometheus::TextSerializer().Serialize(families);
}

}  // namespace perflab::controller
