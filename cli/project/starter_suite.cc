#include "cli/project/starter_suite.h"

#include <nlohmann/json.hpp>
#include <set>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "common/system/files.h"
#include "formats/syntax/regex.h"

namespace perflab::cli {
namespace starter {
namespace {

namespace fs = std::filesystem;

constexpr const char* kCmakeSuite =
    R"(build = "cmake -B build -DCMAKE_BUILD_TYPE=Release && cmake --build build --parallel"
# Put your Google Benchmark program here. {output} is the file that it must write.
run = "build/benchmarks --benchmark_out={output}")";

constexpr const char* kGoSuite =
    R"(# Results are read from standard output, since there is no {output}.
run = "go test -run '^$' -bench . -benchmem ./...")";

constexpr const char* kCargoSuite = R"(build = "cargo bench --no-run"
# For Criterion. {output} is the folder that it must write.
run = "CRITERION_HOME={output} cargo bench --bench '*' --")";

constexpr const char* kPythonSuite =
    R"(# For pytest-benchmark. {output} is the file that it must write.
run = "python3 -m pytest --benchmark-only --benchmark-json={output}")";

constexpr const char* kCommandSuite =
    R"(# Put your program here. With format = "command", perflab times it. If it measures itself, leave
# the format out and have it write its results to {output}.
run = "./benchmark"
format = "command")";

constexpr const char* kPrintedResults =
    R"(# Results are read from standard output. For a format that perflab does not know, add:
# pattern = '(?P<benchmark>\w+) took (?P<value>[\d.]+) ?(?P<unit>\w+)'
)";

// Empty if it cannot be read.
std::string TextOf(const fs::path& file) {
  return system::ReadFile(file, 16 * system::kMiB).value_or("");
}

std::string TomlLine(absl::string_view key, absl::string_view command) {
  return absl::StrCat(key, " = \"", absl::StrReplaceAll(command, {{"\"", "\\\""}}), "\"\n");
}

std::string MakeSuite(const fs::path& makefile) {
  static const RE2 rule(
      R"((?m)^(?:[\w.-]+ +)*?((?:run[-_])?(?:bench|benchmarks?|perf))(?: [\w. -]*)?:(?:[^=]|$))");
  const std::string text = TextOf(makefile);
  absl::string_view target;
  if (!formats::Search(text, rule, target)) return TomlLine("build", "make") + kCommandSuite;
  // A rule that compiles a program of its own name does not run it.
  const RE2 compiles(absl::StrCat(R"((?m)^)", target, R"( *:.*\r?\n(?:\t.*\n)*\t.*-o +(?:\$@|)",
                                  target, R"()(?:\s|$))"));
  const RE2 has_recipe(absl::StrCat(R"((?m)\b)", target, R"(\b[\w. -]*:.*\r?\n\t)"));
  if (formats::Search(text, compiles) ||
      (!formats::Search(text, has_recipe) && !absl::StrContains(text, ".PHONY")))
    return absl::StrCat(TomlLine("build", absl::StrCat("make ", target)), kPrintedResults,
                        TomlLine("run", absl::StrCat("./", target)));
  return absl::StrCat("# Build here all that the benchmarks need, so that no launch has to.\n",
                      TomlLine("build", "make"), kPrintedResults,
                      TomlLine("run", absl::StrCat("make --silent ", target)));
}

std::string NodeSuite(const fs::path& manifest) {
  const nlohmann::json package = nlohmann::json::parse(TextOf(manifest), nullptr, false);
  const auto entry = [&](const char* table, const char* name) {
    const nlohmann::json::json_pointer at(absl::StrCat("/", table, "/", name));
    return package.contains(at) && package[at].is_string() ? package[at].get<std::string>() : "";
  };
  std::string install = "npm install";
  for (const auto& [lock, command] : {std::pair("package-lock.json", "npm ci"),
                                      {"yarn.lock", "yarn install --frozen-lockfile"},
                                      {"pnpm-lock.yaml", "pnpm install --frozen-lockfile"}}) {
    if (fs::exists(manifest.parent_path() / lock)) install = command;
  }
  const std::string build =
      TomlLine("build", install + (entry("scripts", "build").empty() ? "" : " && npm run build"));
  for (const char* script : {"bench", "benchmark", "benchmarks", "perf"}) {
    const std::string command = entry("scripts", script);
    if (!command.empty() && !absl::StrContains(command, "vitest"))
      return absl::StrCat(build, kPrintedResults,
                          TomlLine("run", absl::StrCat("npm run --silent ", script)));
  }
  const std::string vitest = entry("devDependencies", "vitest") + entry("dependencies", "vitest");
  if (vitest.empty()) return build + kCommandSuite;
  // Version 5 has no --outputJson.
  static const RE2 before_5(R"(\D*[0-4](\D.*)?)");
  return build +
         TomlLine("run", formats::Match(vitest, before_5)
                             ? "npx vitest bench --run --outputJson {output}"
                             : "npx vitest bench --run --reporter=json --outputFile={output}");
}

std::string MavenSuite(const fs::path& root) {
  static const RE2 plain_name(R"([\w.-]+)");
  static const RE2 jar_name(R"(<(?:uberjar\.name|finalName)>\s*([\w.-]+)\s*<)");
  std::set<std::string> modules;
  std::error_code unreadable;
  for (const auto& entry : fs::directory_iterator(root.parent_path(), unreadable)) {
    const std::string name = entry.path().filename().string();
    if (formats::Match(name, plain_name) &&
        absl::StrContains(TextOf(entry.path() / "pom.xml"), "jmh"))
      modules.insert(name + "/");
  }
  const std::string module = modules.empty() ? "" : *modules.begin();
  const std::string pom = TextOf(root.parent_path() / module / "pom.xml");
  const std::string package = "mvn --batch-mode --quiet -DskipTests package";
  if (!absl::StrContains(pom, "jmh")) return TomlLine("build", package) + kCommandSuite;
  constexpr const char* kOutput = " -rf json -rff {output}";
  if (absl::string_view jar;
      absl::StrContains(pom, "maven-shade-plugin") && formats::Search(pom, jar_name, jar))
    return TomlLine("build",
                    package + (absl::StrContains(pom, "<goal>shade") ? "" : " shade:shade")) +
           TomlLine("run", absl::StrCat("java -jar ", module, "target/", jar, ".jar", kOutput));
  const std::string target = module + "target/";
  return TomlLine("build",
                  package + " dependency:build-classpath -Dmdep.outputFile=target/classpath") +
         TomlLine("run",
                  absl::StrCat("java -cp \"", target, "classes:", target, "test-classes:$(cat ",
                               target, "classpath)\" org.openjdk.jmh.Main", kOutput));
}

struct BuildSystem {
  const char* file;
  std::string (*suite)(const fs::path& file);
};

// Many projects have a package.json or a Makefile beside their main build, so those come last.
constexpr auto kBuildSystems = std::to_array<BuildSystem>({
    {"go.mod", [](const fs::path&) { return std::string(kGoSuite); }},
    {"Cargo.toml", [](const fs::path&) { return std::string(kCargoSuite); }},
    {"CMakeLists.txt", [](const fs::path&) { return std::string(kCmakeSuite); }},
    {"pyproject.toml", [](const fs::path&) { return std::string(kPythonSuite); }},
    {"setup.py", [](const fs::path&) { return std::string(kPythonSuite); }},
    {"pom.xml", MavenSuite},
    {"package.json", NodeSuite},
    {"GNUmakefile", MakeSuite},
    {"makefile", MakeSuite},
    {"Makefile", MakeSuite},
});

}  // namespace
}  // namespace starter

std::string StarterSuite(const std::filesystem::path& folder) {
  for (const auto& [file, suite] : starter::kBuildSystems) {
    if (std::filesystem::exists(folder / file))
      return std::string(absl::StripTrailingAsciiWhitespace(suite(folder / file)));
  }
  return absl::StrCat("# build = \"make\"  # Runs once for each revision and configuration.\n",
                      starter::kCommandSuite);
}

}  // namespace perflab::cli
