// mitata's JSON, of version 0.1 or 1, and its default output. Times are in ns.
#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "formats/core/platform_names.h"
#include "formats/readers/common_fields.h"
#include "formats/readers/reader.h"
#include "formats/syntax/logs.h"
#include "formats/syntax/regex.h"

namespace perflab::formats {
namespace mitata {
namespace {

std::string InGroup(absl::string_view group, absl::string_view name) {
  return absl::StrCat(group, group.empty() ? "" : "/", name);
}

// As in "x64-linux" and "aarch64-apple-darwin".
void ReadTarget(absl::string_view target, Facts& facts) {
  const size_t dash = target.find('-');
  if (dash == absl::string_view::npos) return;
  facts.arch = NormaliseArch(target.substr(0, dash));
  facts.os = NormaliseOs(target.substr(dash + 1));
}

// As in "node 20.20.2 (x64-linux)".
void ReadRuntime(absl::string_view written, Facts& facts) {
  const size_t open = written.find(" (");
  facts.runtime = std::string(written.substr(0, open));
  ReadTarget(
      absl::StripSuffix(absl::ClippedSubstr(written, std::min(open, written.size()) + 2), ")"),
      facts);
}

void ReadRun(Json run, size_t benchmark, Collector& out) {
  const Json stats = run["stats"];
  if (!stats.has_value())
    return out.SetOutcome(run.location(), benchmark, Outcome::kFailed,
                          run["error"]["message"].Text());
  const Collector::Slot time = out.MeasureTime(stats.location(), benchmark);
  out.AddSamples(stats["samples"], time);
  const std::optional<double> median = stats["p50"].OptionalNumber();
  const double mean = stats["avg"].OptionalNumber().value_or(NAN);
  out.SetSummary(stats.location(), time,
                 Summary{.centre = median.value_or(mean),
                         .mean = mean,
                         .median = median,
                         .min = stats["min"].OptionalNumber(),
                         .max = stats["max"].OptionalNumber()});
  const auto add_mean = [&](Json counter, absl::string_view metric, absl::string_view unit) {
    if (const std::optional<double> value = counter["avg"].OptionalNumber())
      out.AddSummary(counter.location(), benchmark, metric, NormaliseUnit(unit), Summary{*value});
  };
  add_mean(stats["heap"], "heap", kBytes);
  add_mean(stats["counters"]["cycles"], "cycles", "");
  add_mean(stats["counters"]["instructions"], "instructions", "");
}

bool Recognises(const Document& document) {
  const Json first = document.json()["benchmarks"].First();
  return first["runs"].First().Has("stats") || (first.Has("alias") && first.Has("runs")) ||
         (document.json().Has("runtime") && first.Has("group") && first.Has("baseline"));
}

void Read(Document& document, Companions& /*companions*/, Collector& out) {
  const Json root = document.json();
  const Json context = root["context"];
  ReadRuntime(root["runtime"].Text(), out.facts());
  ReadTarget(context["arch"].Text(), out.facts());
  out.facts().processor = absl::StrCat(root["cpu"].Text(), context["cpu"]["name"].Text());
  if (context.has_value())
    out.facts().runtime = Versioned(context["runtime"].Text(), context["version"].Text());
  absl::flat_hash_map<std::string, absl::string_view> groups;
  for (const Json group : root["layout"].Items())
    groups.emplace(absl::StrCat(groups.size()), group["name"].Text());
  for (const Json entry : root["benchmarks"].Items()) {
    absl::string_view group =
        entry["group"].is_number() ? groups[entry["group"].Text()] : entry["group"].Text();
    if (absl::StartsWith(group, "$mitata")) group = "";
    const std::vector<Json> runs =
        entry.Has("runs") ? entry["runs"].Items().ToVector() : std::vector{entry};
    for (const Json run : runs) {
      // Without a placeholder, all its runs have one name.
      const bool shared = runs.size() > 1 && run["name"].Text() == entry["alias"].Text();
      const std::string name =
          InGroup(group, run["name"].String()) + (shared ? ParameterList(run["args"]) : "");
      ReadRun(run, out.NewBenchmark(run.location(), name), out);
    }
  }
}

bool RecognisesConsole(const Document& document) {
  static const RE2 header(R"(benchmark\s+(?:avg|time \(avg\))\s+\(min … max\))");
  return absl::StrContains(document.text(), "(min … max)") && Search(document.text(), header);
}

void ReadConsole(Document& document, Companions& /*companions*/, Collector& out) {
  static const RE2 result(R"((\S.*?)\s+(\d[\d.,']*)\s+(\S+)/iter\s.*)");
  static const RE2 failure(R"((\S.*?)\s+error: (.*))");
  Source& source = document.source();
  absl::string_view group;
  bool is_named = false;  // The group whose rule comes next.
  bool in_table = false;
  for (absl::string_view line : LinesOf(source.text())) {
    const Location location = source.LocationOf(line);
    absl::string_view name;
    absl::string_view text;
    absl::string_view unit;
    if (absl::ConsumePrefix(&line, "cpu: ")) {
      out.facts().processor = std::string(line);
      out.StartRun();
    } else if (absl::ConsumePrefix(&line, "runtime: ")) {
      ReadRuntime(line, out.facts());
    } else if (absl::ConsumePrefix(&line, "• ")) {
      group = line;
      is_named = true;
    } else if (absl::StartsWith(line, "-----")) {
      if (!std::exchange(is_named, false)) group = "";
      in_table = true;
    } else if (in_table && Match(line, result, name, text, unit)) {
      const double mean = PrintedTime(text, unit, source, location);
      out.AddSummary(location, out.NewBenchmark(location, InGroup(group, name)), kTime,
                     NormaliseUnit(kNanoseconds), Summary{.centre = mean, .mean = mean});
    } else if (in_table && Match(line, failure, name, text)) {
      out.SetOutcome(location, out.NewBenchmark(location, InGroup(group, name)), Outcome::kFailed,
                     text);
    }
  }
}

}  // namespace
}  // namespace mitata

Reader MitataReader() {
  return {.format = "mitata",
          .recognises = mitata::Recognises,
          .read = mitata::Read,
          .is_json = true,
          .json_keys = {"benchmarks"}};
}

Reader MitataConsoleReader() {
  return {.format = "mitata-console",
          .recognises = mitata::RecognisesConsole,
          .read = mitata::ReadConsole,
          .main_format = "mitata",
          .is_console = true};
}

}  // namespace perflab::formats
