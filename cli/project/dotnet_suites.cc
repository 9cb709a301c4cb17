#include "cli/project/dotnet_suites.h"

#include <re2/re2.h>
#include <algorithm>
#include <map>
#include <nlohmann/json.hpp>
#include <optional>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "cli/project/project_file.h"
#include "common/status/status.h"
#include "common/system/files.h"
#include "common/system/links.h"
#include "common/system/process.h"
#include "common/text/escape.h"
#include "formats/syntax/source.h"
#include "formats/syntax/xml.h"

namespace perflab::cli {
namespace {

constexpr int kDeepestProject = 6;

struct FrameworkVersion {
  int major_number = 0;
  int minor_number = 0;

  auto operator<=>(const FrameworkVersion&) const = default;
};

struct DotNetProgram {
  std::filesystem::path project;
  std::string assembly;
  std::string framework;  // "net8.0", or empty if its files do not say.
  FrameworkVersion version;
  bool has_several_frameworks = false;
};

// Those of the project, after those of the nearest Directory.Build.props.
absl::StatusOr<std::vector<formats::XmlElement>> ElementsOfProject(
    const std::filesystem::path& project) {
  std::vector<std::filesystem::path> files = {project};
  for (auto folder = project.parent_path(); files.size() == 1 && folder.has_relative_path();
       folder = folder.parent_path()) {
    if (std::filesystem::exists(folder / "Directory.Build.props"))
      files.insert(files.begin(), folder / "Directory.Build.props");
  }
  std::vector<formats::XmlElement> elements;
  for (const std::filesystem::path& file : files) {
    ASSIGN_OR_RETURN(std::string bytes, system::ReadFile(file, 16 * system::kMiB));
    formats::Source source(file.string(), bytes);
    std::ranges::move(formats::ParseXml(source, 0), std::back_inserter(elements));
    RETURN_IF_ERROR(source.status());
  }
  return elements;
}

// Takes the newest .NET that this value names.
void ChooseFramework(const std::string& frameworks, DotNetProgram& program) {
  static const RE2 core(R"((net(?:coreapp)?(\d+)\.(\d+))(?:[;\s]|$))");
  re2::StringPiece rest(frameworks);
  std::string framework;
  FrameworkVersion version;
  while (
      RE2::FindAndConsume(&rest, core, &framework, &version.major_number, &version.minor_number)) {
    if (version < program.version) continue;
    program.version = version;
    program.framework = framework;
  }
}

// Empty unless the project is a program that refers to BenchmarkDotNet.
std::optional<DotNetProgram> ProgramOf(const std::filesystem::path& project,
                                       const std::vector<formats::XmlElement>& elements) {
  DotNetProgram program{.project = project, .assembly = project.stem().string()};
  bool is_program = false;
  bool uses_harness = false;
  for (const formats::XmlElement& element : elements) {
    const std::string text(absl::StripAsciiWhitespace(element.text));
    if (element.name == "OutputType") is_program = absl::EqualsIgnoreCase(text, "exe");
    if (element.name == "AssemblyName" && !absl::StrContains(text, "$(")) program.assembly = text;
    if (element.name == "TargetFrameworks") {
      program.has_several_frameworks = true;
    } else if (element.name == "TargetFramework" && !program.has_several_frameworks) {
      program.version = {};
    }
    if (absl::StartsWith(element.name, "TargetFramework")) ChooseFramework(text, program);
    uses_harness |=
        absl::EndsWith(element.name, "Reference") &&
        absl::StrContains(absl::AsciiStrToLower(element.Attribute("Include")), "benchmarkdotnet");
  }
  return is_program && uses_harness ? std::optional(program) : std::nullopt;
}

std::vector<std::filesystem::path> ProjectsBelow(const std::filesystem::path& folder) {
  std::vector<std::filesystem::path> projects;
  std::error_code error;
  for (std::filesystem::recursive_directory_iterator
           entry(folder, std::filesystem::directory_options::skip_permission_denied, error),
       end;
       !error && entry != end; entry.increment(error)) {
    const std::string name = entry->path().filename().string();
    if (entry.depth() == kDeepestProject || name.starts_with('.') || name == "bin" ||
        name == "obj" || name == "node_modules" || system::IsLink(entry->path()))
      entry.disable_recursion_pending();
    if (name.ends_with(".csproj") || name.ends_with(".fsproj") || name.ends_with(".vbproj"))
      projects.push_back(entry->path());
  }
  std::ranges::sort(projects);
  return projects;
}

// Every JSON string is a TOML string too.
std::string TomlText(const std::string& text) {
  return nlohmann::json(text::ValidUtf8(text)).dump();
}

// Empty if there is no dotnet.
std::string InstalledRuntimes() {
  const auto listed =
      system::Capture({.arguments = {"dotnet", "--list-runtimes"}}, absl::Minutes(1));
  return listed.ok() ? listed->out : "";
}

constexpr const char* kDotNetSuite = R"([suites.$NAME]
build = [
  "dotnet", "build", $PROJECT,$FRAMEWORK
  "-c", "Release", "-o", $OUTPUT, "--disable-build-servers",
]
# perflab adds the --filter, and says how long to measure.
run = [
  "dotnet", $PROGRAM,
  "--exporters", "json", "--artifacts", "{output}", "--memory",
]
# The .NET to run on, which agents fetch. "{revision}" compares runtimes: --base 8.0 --diff 10.0
$RUNTIME)";

std::string SuiteOf(const DotNetProgram& program, const std::string& name,
                    const std::filesystem::path& root, const std::string& installed) {
  const std::string project = program.project.lexically_relative(root).generic_string();
  // Inside the project's own bin folder, where no project takes it for source.
  const std::string output = project.substr(0, project.rfind('/') + 1) + "bin/perflab";
  const std::string version =
      absl::StrCat(program.version.major_number, ".", program.version.minor_number);
  const bool names_framework = program.has_several_frameworks && !program.framework.empty();
  const bool lacks_runtime =
      !program.framework.empty() && !installed.empty() &&
      !absl::StrContains(installed, "Microsoft.NETCore.App " + version + ".");
  return absl::StrReplaceAll(
      kDotNetSuite,
      {{"$NAME", std::ranges::all_of(name, absl::ascii_isalnum) ? name : TomlText(name)},
       {"$PROJECT", TomlText(project)},
       {"$FRAMEWORK", names_framework ? R"( "-f", )" + TomlText(program.framework) + "," : ""},
       {"$OUTPUT", TomlText(output)},
       {"$PROGRAM", TomlText(absl::StrCat(output, "/", program.assembly, ".dll"))},
       {"$RUNTIME",
        lacks_runtime ? "runtime = " + TomlText(version) : R"(# runtime = "{revision}")"}});
}

}  // namespace

DotNetSuites FindDotNetSuites(const std::filesystem::path& folder) {
  DotNetSuites found;
  std::vector<DotNetProgram> programs;
  for (const std::filesystem::path& project : ProjectsBelow(folder)) {
    const auto elements = ElementsOfProject(project);
    if (!elements.ok()) {
      found.warnings.push_back(absl::StrCat(project.filename().string(),
                                            " gets no suite: ", elements.status().message()));
    } else if (auto program = ProgramOf(project, *elements)) {
      programs.push_back(*std::move(program));
    }
  }
  if (programs.empty()) return found;
  // A suite's commands run there.
  const std::filesystem::path root = RepositoryRootOf(folder).value_or(folder);
  const std::string installed = InstalledRuntimes();
  std::map<std::string, int> uses;
  std::vector<std::string> suites;
  for (const DotNetProgram& program : programs) {
    std::string name = programs.size() == 1 ? "micro" : program.project.stem().string();
    if (const int use = ++uses[name]; use > 1) absl::StrAppend(&name, "-", use);
    suites.push_back(SuiteOf(program, name, root, installed));
  }
  found.tables = absl::StrJoin(suites, "\n\n");
  return found;
}

}  // namespace perflab::cli
