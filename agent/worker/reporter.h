#pragma once

#include <functional>
#include <vector>

#include "agent/worker/log_filter.h"
#include "agent/outbox.h"
#include "agent/tasks/task_runner.h"

namespace perflab::agent {

struct ReporterOptions {
  double max_load = 0;
  std::function<MachineState()> vitals = ReadMachineState;
  // The kernel cannot say what else went on in much less time than this.
  absl::Duration window = absl::Milliseconds(200);
};

// Makes one job's reports. Short launches are watched and sent together, a window at a time, since
// doing either for each would take longer than they do.
class Reporter {
 public:
  // `outbox` must outlive it.
  Reporter(ReporterOptions options, v1::Lease lease, Outbox& outbox)
      : options_(std::move(options)), lease_(std::move(lease)), outbox_(&outbox) {}

  void AddSecret(const std::string& secret) { log_.AddSecret(secret); }

  // These three send at once, unless a window is open.
  void Log(std::string log, std::string phase = "");
  void Result(const v1::StepTag& tag, TaskOutcome outcome);
  void Send(const v1::Report& report);

  // Opens a window if none is open. It first lets uploads finish, so that none runs beside a
  // launch.
  void BeginLaunch();

  // Sends what is held if the launch turns out to be long, so that the controller knows of it.
  void StillLaunching();

  // Closes the window if it has lasted long enough, and then gives its conditions, which the
  // results that are held have too.
  std::optional<v1::Conditions> EndLaunch(absl::Duration wall, absl::Duration cpu);

  // Closes any window, and sends everything.
  void Flush();

 private:
  struct Window {
    absl::Time start;
    MachineState before;
    absl::Duration own;  // Processor time, were it not for the time between launches.
    absl::Duration launched;
  };

  v1::Conditions CloseWindow();
  void SendHeld();

  ReporterOptions options_;
  v1::Lease lease_;
  Outbox* outbox_;
  LogFilter log_;
  std::optional<Window> window_;
  absl::Time launch_start_;
  v1::Report unsent_;  // The log and phase since the last result.
  std::vector<std::pair<v1::Report, std::string>> held_;
};

}  // namespace perflab::agent
