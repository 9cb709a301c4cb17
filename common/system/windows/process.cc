#include "common/system/process.h"

#include <fcntl.h>
#include <io.h>

#include <array>

#include "absl/cleanup/cleanup.h"
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "common/system/windows/job.h"
#include "common/text/windows_command_line.h"

namespace perflab::system {
namespace {

// By name in upper case, which is also the order that Windows wants: NAME=value.
using Variables = std::map<std::string, std::string>;

Variables VariablesOf(const SpawnOptions& spawn) {
  Variables variables;
  wchar_t* const block = GetEnvironmentStringsW();
  for (const wchar_t* entry = block; *entry != L'\0'; entry += std::wcslen(entry) + 1) {
    const std::string text = Narrow(entry);
    variables[absl::AsciiStrToUpper(text.substr(0, text.find('=', 1)))] = text;
  }
  FreeEnvironmentStringsW(block);
  for (const auto& [name, value] : spawn.environment) {
    variables.erase(absl::AsciiStrToUpper(name));
    if (value) variables[absl::AsciiStrToUpper(name)] = absl::StrCat(name, "=", *value);
  }
  return variables;
}

// Windows itself would look in this process's folders and PATH, not the child's.
absl::StatusOr<std::filesystem::path> FindProgram(const SpawnOptions& spawn, Variables variables) {
  const std::filesystem::path named = Wide(spawn.arguments.front());
  const std::string extension = absl::AsciiStrToLower(named.extension().string());
  if (extension == ".bat" || extension == ".cmd")
    return Failure("it is a batch file, so write the command as one string");
  const std::wstring file = (named.has_parent_path() ? spawn.directory / named : named).wstring();
  const std::wstring folders = Wide(variables["PATH"].erase(0, std::strlen("PATH=")));
  std::wstring found(MAX_PATH * 16, L'\0');
  const DWORD length = SearchPathW(folders.c_str(), file.c_str(), L".exe",
                                   static_cast<DWORD>(found.size()), found.data(), nullptr);
  if (length == 0 || length > found.size()) return Failure("there is no such program");
  return found.substr(0, length);
}

Handle InheritableCopy(int descriptor) {
  const Descriptor null = descriptor < 0 ? Descriptor(_open("NUL", _O_RDWR)) : Descriptor();
  HANDLE copy = nullptr;
  // NOLINTNEXTLINE(performance-no-int-to-ptr)
  auto* const own = reinterpret_cast<HANDLE>(_get_osfhandle(std::max(descriptor, null.get())));
  DuplicateHandle(GetCurrentProcess(), own, GetCurrentProcess(), &copy, 0, /*bInheritHandle=*/TRUE,
                  DUPLICATE_SAME_ACCESS);
  return Handle(copy);
}

absl::StatusOr<PROCESS_INFORMATION> StartSuspended(const SpawnOptions& spawn) {
  const Variables variables = VariablesOf(spawn);
  ASSIGN_OR_RETURN(const std::filesystem::path program, FindProgram(spawn, variables));
  ASSIGN_OR_RETURN(const std::string line, text::WindowsCommandLine(spawn.arguments));
  std::wstring environment;
  for (const auto& [name, entry] : variables) environment += Wide(entry) + L'\0';

  const std::array copies = {InheritableCopy(spawn.descriptors.at(0)),
                             InheritableCopy(spawn.descriptors.at(1)),
                             InheritableCopy(spawn.descriptors.at(2))};
  std::array<HANDLE, 3> handles = {copies[0].get(), copies[1].get(), copies[2].get()};
  SIZE_T size = 0;
  InitializeProcThreadAttributeList(nullptr, 1, 0, &size);
  std::vector<char> attributes(size);
  STARTUPINFOEXW startup = {
      .StartupInfo = {.cb = sizeof startup,
                      .dwFlags = STARTF_USESTDHANDLES,
                      .hStdInput = handles[0],
                      .hStdOutput = handles[1],
                      .hStdError = handles[2]},
      .lpAttributeList = reinterpret_cast<LPPROC_THREAD_ATTRIBUTE_LIST>(attributes.data())};
  InitializeProcThreadAttributeList(startup.lpAttributeList, 1, 0, &size);
  const absl::Cleanup destroy = [&] { DeleteProcThreadAttributeList(startup.lpAttributeList); };
  UpdateProcThreadAttribute(startup.lpAttributeList, 0, PROC_THREAD_ATTRIBUTE_HANDLE_LIST,
                            static_cast<void*>(handles.data()), sizeof handles, nullptr, nullptr);

  PROCESS_INFORMATION started = {};
  if (!CreateProcessW(program.c_str(), Wide(line).data(), nullptr, nullptr, TRUE,
                      CREATE_SUSPENDED | CREATE_NEW_PROCESS_GROUP | CREATE_UNICODE_ENVIRONMENT |
                          EXTENDED_STARTUPINFO_PRESENT,
                      environment.data(),
                      spawn.directory.empty() ? nullptr : spawn.directory.c_str(),
                      &startup.StartupInfo, &started)) {
    return Failure(WindowsErrorText());
  }
  return started;
}

}  // namespace

absl::StatusOr<Job> Job::Start(const SpawnOptions& spawn, uintptr_t processors) {
  Job self{.job = Handle(CreateJobObjectW(nullptr, nullptr))};
  JOBOBJECT_EXTENDED_LIMIT_INFORMATION limits = {};
  // A crash must end the process, not wait for somebody to close its dialog.
  limits.BasicLimitInformation.LimitFlags = JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE |
                                            JOB_OBJECT_LIMIT_DIE_ON_UNHANDLED_EXCEPTION |
                                            (processors == 0 ? 0 : JOB_OBJECT_LIMIT_AFFINITY);
  limits.BasicLimitInformation.Affinity = processors;
  if (!SetInformationJobObject(self.job.get(), JobObjectExtendedLimitInformation, &limits,
                               sizeof limits)) {
    return Failure(WindowsErrorText());
  }
  // A job holds only the children that are started after their parent has joined it.
  ASSIGN_OR_RETURN(const PROCESS_INFORMATION started, StartSuspended(spawn));
  const Handle thread(started.hThread);
  self.process.reset(started.hProcess);
  if (!AssignProcessToJobObject(self.job.get(), started.hProcess)) {
    const std::string cause = WindowsErrorText();
    TerminateProcess(started.hProcess, 1);
    return Failure(cause);
  }
  self.start = std::chrono::steady_clock::now();
  ResumeThread(thread.get());
  return self;
}

std::optional<DWORD> Job::Wait(absl::Duration timeout) const {
  if (WaitForSingleObject(process.get(), Milliseconds(timeout)) != WAIT_OBJECT_0)
    return std::nullopt;
  DWORD status = 1;
  GetExitCodeProcess(process.get(), &status);
  return status;
}

struct Process::Child : Job {};

Process::Process(std::unique_ptr<Child> child) : child_(std::move(child)) {}
Process::Process(Process&& other) noexcept = default;
Process::~Process() = default;

absl::StatusOr<Process> Process::Start(const SpawnOptions& spawn) {
  ASSIGN_OR_RETURN(Job job,
                   WithContext("cannot start " + spawn.arguments.front(), Job::Start(spawn)));
  return Process(std::make_unique<Child>(Child{std::move(job)}));
}

int Process::id() const { return static_cast<int>(GetProcessId(child_->process.get())); }

void Process::Signal(int signal) const { TerminateProcess(child_->process.get(), 128 + signal); }

std::optional<int> Process::Wait(absl::Duration timeout) { return child_->Wait(timeout); }

absl::StatusOr<Pipe> Pipe::Open() {
  std::array<int, 2> ends = {};
  if (_pipe(ends.data(), 0, _O_BINARY | _O_NOINHERIT) != 0)
    return Failure("cannot open a pipe: ", ErrnoText());
  return Pipe{Descriptor(ends[0]), Descriptor(ends[1])};
}

}  // namespace perflab::system
