#include "absl/strings/str_replace.h"
#include "cli/command_line/console.h"
#include "cli/commands/commands.h"
#include "cli/project/dotnet_suites.h"
#include "cli/project/project_file.h"
#include "cli/project/starter_suite.h"
#include "common/system/files.h"
#include "common/system/links.h"
#include "config/validate.h"

namespace perflab::cli {
namespace {

constexpr const char* kStarterFile = R"(# How perflab builds and measures this project. Try it with:
#
#   perflab run --local --base HEAD~1 --diff HEAD

project = "$PROJECT"
repository = "."  # A URL, or a path relative to this file.

# A suite is some benchmarks. Its commands run in the root of a checkout.
# A string goes to the shell, and a list is run directly.
$SUITES
# setup = "./download-inputs"  # Runs in every job, after the build.
# env = { LC_ALL = "C" }
# timeout = "10m"              # For one launch.

# Commands may differ by operating system:
# run = { default = "./bench {output}", windows = "bench.exe {output}" }

# Each configuration is a row of the matrix, on every machine.
# [configurations.gcc]
# env = { CC = "gcc", CXX = "g++" }
#
# [configurations.clang]
# env = { CC = "clang", CXX = "clang++" }
# on = "os=linux|macos"

# For `perflab watch`: what raises an alert, and where its issue is filed.
# [alerts]
# threshold = "5%"
#
# [github]                   # or [gitlab]
# repository = "owner/name"
)";

std::string SuitesFor(const std::filesystem::path& folder) {
  const DotNetSuites dotnet = FindDotNetSuites(folder);
  for (const std::string& warning : dotnet.warnings) Warn(warning);
  return dotnet.tables.empty() ? "[suites.micro]\n" + StarterSuite(folder) : dotnet.tables;
}

class InitCommand : public Command {
 public:
  Usage Describe() override {
    return {"init",
            "Write a commented perflab.toml for the project in this folder",
            {"perflab init --project sorting"},
            {{"--project", "NAME", "The project's name (default: the folder's)", &project_},
             {"-c,--config", "FILE", "The file to write", &file_}}};
  }

  absl::StatusOr<int> Run() override {
    if (system::IsLink(file_) || std::filesystem::exists(file_)) {
      return BadInput(file_, " exists already; edit it, or name another file with --config");
    }
    const std::filesystem::path folder =
        std::filesystem::absolute(file_).lexically_normal().parent_path();
    if (project_.empty()) project_ = folder.filename().string();
    RETURN_IF_ERROR(WithContext("--project", config::CheckName("project", project_)));
    const std::string quoted = absl::StrReplaceAll(project_, {{"\\", "\\\\"}, {"\"", "\\\""}});
    RETURN_IF_ERROR(system::WriteFile(
        file_,
        absl::StrReplaceAll(kStarterFile, {{"$PROJECT", quoted}, {"$SUITES", SuitesFor(folder)}})));
    Say("Wrote ", file_,
        ". Check its commands, then try `perflab run --local --base HEAD~1 --diff HEAD`.");
    return kExitDone;
  }

 private:
  std::string project_;
  std::string file_ = kProjectFile;
};

}  // namespace

std::unique_ptr<Command> NewInit() { return std::make_unique<InitCommand>(); }

}  // namespace perflab::cli
