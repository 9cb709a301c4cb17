// `vitest bench`: --outputJson up to version 4, --reporter=json from version 5, and the console.
#include <string>

#include "absl/container/flat_hash_set.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "formats/readers/common_fields.h"
#include "formats/readers/reader.h"
#include "formats/readers/tinybench.h"
#include "formats/syntax/logs.h"
#include "formats/syntax/regex.h"

namespace perflab::formats {
namespace vitest {
namespace {

bool Recognises(const Document& document) {
  if (document.json()["files"].First().Has("groups")) return true;
  const Json files = document.json()["testResults"];
  return files.is_array() && std::ranges::any_of(files.Items().ToVector(), [](Json file) {
           return file["assertionResults"].First().Has("benchmarks");
         });
}

void ReadTasks(Json tasks, absl::string_view group, Collector& out) {
  for (const Json task : tasks.Items()) {
    ReadTinybenchResult(
        task, out.NewBenchmark(task.location(), absl::StrCat(group, " > ", task["name"].String())),
        out);
  }
}

void Read(Document& document, Companions& /*companions*/, Collector& out) {
  for (const Json file : document.json()["files"].Items()) {
    for (const Json group : file["groups"].Items())
      ReadTasks(group["benchmarks"], group["fullName"].String(), out);
  }
  for (const Json file : document.json()["testResults"].Items()) {
    // The rest of its path is this machine's.
    const absl::string_view path = file["name"].Text();
    const absl::string_view file_name = path.substr(path.find_last_of("/\\") + 1);
    bool any_failed = false;
    for (const Json test : file["assertionResults"].Items()) {
      for (const Json group : test["benchmarks"].Items())
        ReadTasks(group["tasks"], absl::StrCat(file_name, " > ", group["name"].String()), out);
      if (test["status"].Text() != "failed") continue;
      any_failed = true;
      const absl::string_view cause = test["failureMessages"].First().Text();
      out.SetOutcome(test.location(),
                     out.FindOrAddBenchmark(
                         test.location(), absl::StrCat(file_name, " > ", test["fullName"].Text())),
                     Outcome::kFailed, cause.substr(0, cause.find('\n')));
    }
    if (file["status"].Text() == "failed" && !any_failed)
      out.SetOutcome(file.location(), out.FindOrAddBenchmark(file.location(), file_name),
                     Outcome::kFailed, file["message"].Text());
  }
}

const RE2& Header() {
  static const RE2 header(R"(name\s+hz\s+min\s+max\s+mean\s+p75\s+p99\s)");
  return header;
}

bool RecognisesConsole(const Document& document) {
  return absl::StrContains(document.text(), "p995") && Search(document.text(), Header());
}

void ReadConsole(Document& document, Companions& /*companions*/, Collector& out) {
  static const RE2 title(R"([✓❯×]\s+(?:\|\w+\|\s+)?(.*?)(?:\s+\(\d+\))?(?:\s+\d+m?s)?)");
  static const RE2 row(
      R"((·\s+)?(\S.*?)\s+([\d,.]+)\s+[\d,.]+\s+[\d,.]+\s+([\d,.]+)(?:\s+[\d,.]+){4})"
      R"(\s+±([\d.]+)%\s+(\d+)(?:\s+\w+)?)");
  static const RE2 failed(R"(FAIL\s+(?:\|\w+\|\s+)?(.*))");
  Source& source = document.source();
  absl::string_view group;
  absl::flat_hash_set<std::string> printed;
  for (const absl::string_view line : LinesOf(source.text())) {
    const Location location = source.LocationOf(line);
    std::array<absl::string_view, 6> parts;
    auto& [dot, name, hertz, mean, margin, count] = parts;
    if (Match(line, failed, name))
      out.SetOutcome(location, out.FindOrAddBenchmark(location, name), Outcome::kFailed, "");
    if (absl::StartsWith(line, "RUN ")) out.StartRun();
    if (!Match(line, row, dot, name, hertz, mean, margin, count)) {
      if (!Match(line, title, group) && absl::StartsWith(line, "· ") &&
          IsUnfinished(line, source.text()))
        FailAsDamaged(line, source);
      continue;
    }
    // It prints some tables twice.
    if (!printed.insert(absl::StrCat(group, line)).second) continue;
    const size_t benchmark = out.NewBenchmark(location, absl::StrCat(group, " > ", name));
    if (count == "0") {
      out.SetOutcome(location, benchmark, Outcome::kFailed, "");
      continue;
    }
    // The mean has only four decimals of a millisecond, so the rate is more exact. From version 5,
    // which prints no dot, it is the mean of the rates, and serves only where the mean is too
    // coarse.
    double milliseconds = PrintedNumber(mean, source, location);
    if (!dot.empty() || milliseconds < 0.01)
      milliseconds = 1000 / PrintedNumber(hertz, source, location);
    out.AddSummary(location, benchmark, kTime, NormaliseUnit("ms"),
                   Summary{.centre = milliseconds,
                           .mean = milliseconds,
                           .error = milliseconds * PrintedNumber(margin, source, location) / 100});
  }
}

}  // namespace
}  // namespace vitest

Reader VitestReader() {
  return {.format = "vitest",
          .recognises = vitest::Recognises,
          .read = vitest::Read,
          .is_json = true,
          .json_keys = {"filepath", "testResults"}};
}

Reader VitestConsoleReader() {
  return {.format = "vitest-console",
          .recognises = vitest::RecognisesConsole,
          .read = vitest::ReadConsole,
          .main_format = "vitest",
          .is_console = true};
}

}  // namespace perflab::formats
