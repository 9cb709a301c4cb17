// The service runs as Local Service, which has no more rights on the machine than any user.
#include <array>
#include <cstdio>

#include "agent/machine/platform.h"
#include "common/system/exit_code.h"
#include "common/system/files.h"
#include "common/system/links.h"
#include "common/system/log.h"
#include "common/system/os.h"
#include "common/system/stop.h"
#include "common/system/windows/api.h"
#include "common/text/windows_command_line.h"

namespace perflab::agent {
namespace {

constexpr const wchar_t* kServiceName = L"perflab-agent";
constexpr const wchar_t* kServiceOnly = L"O:BAD:P(A;OICI;FA;;;LS)(A;OICI;FA;;;SY)(A;OICI;FA;;;BA)";
constexpr DWORD kRestartPauseMs = 10'000;
constexpr uint64_t kLongestServiceLog = 16 * system::kMiB;

using Service = std::unique_ptr<std::remove_pointer_t<SC_HANDLE>, decltype(&CloseServiceHandle)>;

// The service manager's callbacks take no context.
std::function<int()> service_work;
SERVICE_STATUS_HANDLE service_status = nullptr;

void ReportServiceState(DWORD state, int exit_status = 0) {
  SERVICE_STATUS status = {
      .dwServiceType = SERVICE_WIN32_OWN_PROCESS,
      .dwCurrentState = state,
      .dwControlsAccepted =
          state == SERVICE_RUNNING ? DWORD{SERVICE_ACCEPT_STOP | SERVICE_ACCEPT_SHUTDOWN} : 0,
      .dwWin32ExitCode = exit_status == 0 ? 0 : DWORD{ERROR_SERVICE_SPECIFIC_ERROR},
      .dwServiceSpecificExitCode = static_cast<DWORD>(exit_status)};
  SetServiceStatus(service_status, &status);
}

void WINAPI OnControl(DWORD control) {
  if (control != SERVICE_CONTROL_STOP && control != SERVICE_CONTROL_SHUTDOWN) return;
  ReportServiceState(SERVICE_STOP_PENDING);
  system::RequestStop();
}

void WINAPI ServiceMain(DWORD /*count*/, wchar_t** /*arguments*/) {
  service_status = RegisterServiceCtrlHandlerW(kServiceName, OnControl);
  ReportServiceState(SERVICE_RUNNING);
  ReportServiceState(SERVICE_STOPPED, service_work());
}

absl::StatusOr<Service> OpenManager() {
  Service manager(OpenSCManagerW(nullptr, nullptr, SC_MANAGER_CREATE_SERVICE), CloseServiceHandle);
  if (manager == nullptr) return BadInput("this needs a terminal that runs as an administrator");
  return manager;
}

absl::Status GiveToService(const std::filesystem::path& folder) {
  std::vector<std::filesystem::path> paths(std::filesystem::directory_iterator(folder), {});
  paths.push_back(folder);
  system::Security security(kServiceOnly);
  for (const std::filesystem::path& path : paths) {
    // Any user may have made this folder beforehand.
    if (system::IsLink(path)) return BadInput(path.string(), " is a link; remove it");
    if (!SetFileSecurityW(path.c_str(), OWNER_SECURITY_INFORMATION | DACL_SECURITY_INFORMATION,
                          security.attributes()->lpSecurityDescriptor)) {
      return Failure("cannot give ", path.string(),
                     " to the service: ", system::WindowsErrorText());
    }
  }
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<std::filesystem::path> ServiceFolder(const std::string& /*job_user*/) {
  RETURN_IF_ERROR(OpenManager().status());
  return system::SharedFolder() / kServiceName;
}

absl::Status InstallService(const std::filesystem::path& folder) {
  RETURN_IF_ERROR(GiveToService(folder));
  ASSIGN_OR_RETURN(const Service manager, OpenManager());
  ASSIGN_OR_RETURN(
      const std::string line,
      text::WindowsCommandLine({system::OwnExecutable().string(), "--data", folder.string()}));
  Service service(OpenServiceW(manager.get(), kServiceName, SERVICE_ALL_ACCESS),
                  CloseServiceHandle);
  if (service == nullptr) {
    service.reset(CreateServiceW(manager.get(), kServiceName, L"perflab agent", SERVICE_ALL_ACCESS,
                                 SERVICE_WIN32_OWN_PROCESS, SERVICE_AUTO_START,
                                 SERVICE_ERROR_NORMAL, system::Wide(line).c_str(), nullptr, nullptr,
                                 nullptr, LR"(NT AUTHORITY\LocalService)", L""));
  }
  SC_ACTION restart = {.Type = SC_ACTION_RESTART, .Delay = kRestartPauseMs};
  SERVICE_FAILURE_ACTIONSW after_crash = {.cActions = 1, .lpsaActions = &restart};
  if (service != nullptr &&
      ChangeServiceConfig2W(service.get(), SERVICE_CONFIG_FAILURE_ACTIONS, &after_crash) &&
      StartServiceW(service.get(), 0, nullptr)) {
    return absl::OkStatus();
  }
  return Failure("cannot start the service: ", system::WindowsErrorText());
}

int RunUnderServiceManager(const std::filesystem::path& folder,
                           const std::function<absl::Status()>& work) {
  service_work = [&] {
    // A service has no standard error.
    const std::filesystem::path log = folder / "agent.log";
    std::error_code absent;
    const bool long_log = std::filesystem::file_size(log, absent) > kLongestServiceLog;
    system::LogTo(_wfopen(log.c_str(), long_log ? L"w" : L"a"));
    return CatchAll("perflab-agent", [&] {
      const absl::Status status = work();
      if (!status.ok()) system::Log(status.message());
      return ReportExit("perflab-agent", status);
    });
  };
  std::wstring name = kServiceName;
  const std::array<SERVICE_TABLE_ENTRYW, 2> table = {{{name.data(), ServiceMain}, {}}};
  return StartServiceCtrlDispatcherW(table.data()) ? 0 : ReportExit("perflab-agent", work());
}

}  // namespace perflab::agent
