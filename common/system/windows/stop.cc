#include "common/system/stop.h"

#include <io.h>

#include <thread>

#include "common/system/windows/api.h"

namespace perflab::system {
namespace {

HANDLE StopEvent() {
  static HANDLE event = CreateEventW(nullptr, /*bManualReset=*/TRUE, FALSE, nullptr);
  return event;
}

BOOL WINAPI OnConsoleEvent(DWORD event) {
  // A service hears of every user's logging off.
  if (event == CTRL_LOGOFF_EVENT) return TRUE;
  RequestStop();
  // After any other event, Windows ends the process as soon as this returns.
  if (event != CTRL_C_EVENT && event != CTRL_BREAK_EVENT) Sleep(INFINITE);
  return TRUE;
}

}  // namespace

void CatchStopSignals() { SetConsoleCtrlHandler(OnConsoleEvent, TRUE); }

void RequestStop() { SetEvent(StopEvent()); }

void StopWhenInputEnds() {
  std::thread([] {
    for (char ignored = 0; _read(0, &ignored, 1) > 0;) continue;
    RequestStop();
  }).detach();
}

bool WaitForStop(absl::Duration timeout) {
  return WaitForSingleObject(StopEvent(), Milliseconds(timeout)) == WAIT_OBJECT_0;
}

}  // namespace perflab::system
