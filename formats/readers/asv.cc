// airspeed velocity's results for one commit and machine, in layout 1 or 2. Units are only in the
// benchmarks.json of the results folder.
#include <algorithm>
#include <cmath>
#include <string>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "common/text/escape.h"
#include "formats/core/path_rules.h"
#include "formats/core/platform_names.h"
#include "formats/readers/common_fields.h"
#include "formats/readers/reader.h"

namespace perflab::formats {
namespace asv {
namespace {

using Positions = absl::flat_hash_map<absl::string_view, size_t>;

// One benchmark. `results`, `samples` and `stats` have an item for each combination of parameters,
// or none at all.
struct Row {
  std::vector<std::vector<Json>> parameters;
  std::vector<Json> results;
  std::vector<Json> samples;
  std::vector<Json> stats;
  absl::string_view version;  // A hash of its code.
};

// In layout 1 a lone value may stand for a list of one.
std::vector<Json> AsList(Json value) {
  return value.has_value() && !value.is_array() ? std::vector{value} : value.Items().ToVector();
}

Row ParseRow(Json entry, const Positions& columns) {
  if (columns.empty() && !entry.is_object()) return {.results = AsList(entry)};
  const std::vector<Json> cells = columns.empty() ? std::vector<Json>() : entry.Items().ToVector();
  const auto field = [&](absl::string_view name) {
    const auto column = columns.find(name);
    const bool has_cell = column != columns.end() && column->second < cells.size();
    return has_cell ? cells[column->second] : entry[name];
  };
  Row row{.results = AsList(field("result")),
          .samples = AsList(field("samples")),
          .stats = AsList(field("stats")),
          .version = field("version").Text()};
  for (const Json values : field("params").Items())
    row.parameters.push_back(values.Items().ToVector());
  return row;
}

// The last parameter varies fastest.
std::string CombinationName(absl::string_view key, const Row& row, size_t combination) {
  std::vector<absl::string_view> values(row.parameters.size());
  for (size_t at = values.size(); at-- > 0; combination /= row.parameters[at].size()) {
    values[at] = row.parameters[at][combination % row.parameters[at].size()].Text();
  }
  return values.empty() ? std::string(key)
                        : absl::StrCat(key, "(", absl::StrJoin(values, ", "), ")");
}

// asv finds benchmarks by the prefix of their function's name.
absl::string_view TypeByPrefix(absl::string_view key) {
  const absl::string_view function = key.substr(key.rfind('.') + 1);
  if (absl::StartsWithIgnoreCase(function, "time")) return "time";
  if (absl::StartsWithIgnoreCase(function, "peakmem")) return "peakmemory";
  if (absl::StartsWithIgnoreCase(function, "mem")) return "memory";
  return absl::StartsWithIgnoreCase(function, "track") ? "track" : "";
}

std::pair<absl::string_view, Unit> MetricOf(absl::string_view type, absl::string_view written) {
  if (type == "time") return {kTime, NormaliseUnit("s")};
  if (type == "peakmemory") return {kPeakMemory, NormaliseUnit(kBytes)};
  if (type == "memory") return {kSize, NormaliseUnit(kBytes)};
  const Unit unit = CounterUnit(written == "unit" ? "" : written);  // "unit" is asv's default.
  return {MetricForUnit(unit), unit};
}

void ReadCombination(const Row& row, size_t at, Collector::Slot slot, Collector& out) {
  if (row.results.empty() || !row.results[at].has_value()) {
    out.SetOutcome(slot, Outcome::kFailed, "");
    return;
  }
  const double result = row.results[at].Number();
  if (std::isnan(result)) {
    out.SetOutcome(slot, Outcome::kSkipped, "");
    return;
  }
  if (at < row.samples.size()) out.AddSamples(row.samples[at], slot);
  Summary summary{.centre = result, .median = result};
  if (at < row.stats.size()) {
    summary.mean = row.stats[at]["mean"].OptionalNumber();
    summary.stddev = row.stats[at]["std"].OptionalNumber();
    summary.min = row.stats[at]["min"].OptionalNumber();
    summary.max = row.stats[at]["max"].OptionalNumber();
  }
  out.SetSummary(row.results[at].location(), slot, summary);
}

absl::flat_hash_map<absl::string_view, Json> LoadIndex(const Document& document,
                                                       Companions& companions) {
  absl::flat_hash_map<absl::string_view, Json> index;
  for (const absl::string_view folder : {"", "../"}) {
    Document* found = companions.Find(document, absl::StrCat(folder, kAsvIndex));
    if (found == nullptr) continue;
    // A broken index would silently change units, so it is an error. Another tool's is ignored.
    found->source().Fail(found->json_status());
    if (found->source().ok() && !found->json().Has("version")) continue;
    companions.Use(*found);
    for (const Json entry : found->json().Members()) index.emplace(entry.key(), entry);
    break;
  }
  return index;
}

bool Recognises(const Document& document) {
  return document.json()["results"].is_object() && document.json().Has("commit_hash");
}

void Read(Document& document, Companions& companions, Collector& out) {
  const Json root = document.json();
  const Json machine = root["params"];
  out.facts() = {.host = std::string(machine["machine"].Text()),
                 .os = NormaliseOs(machine["os"].Text()),
                 .os_version = std::string(machine["os"].Text()),
                 .arch = NormaliseArch(machine["arch"].Text()),
                 .processor = std::string(machine["cpu"].Text()),
                 .cores = CoreCount(machine["num_cpu"].Text()),
                 .runtime = Versioned("Python", machine["python"].Text())};
  out.set_revision(absl::StrCat(root["commit_hash"].Text(), root["env_name"].Text()));
  const auto index = LoadIndex(document, companions);
  Positions columns;
  size_t position = 0;
  for (const Json name : root["result_columns"].Items()) columns[name.String()] = position++;
  if (root["version"].Text() == "2" && !columns.contains("result")) {
    root["result_columns"].Reject("a list that has \"result\"");
  }

  absl::flat_hash_map<absl::string_view, absl::string_view> versions;  // Of layout 1.
  for (const Json version : root["benchmark_version"].Members())
    versions[version.key()] = version.Text();

  Source& source = document.source();
  for (const Json entry : root["results"].Members()) {
    const Row row = ParseRow(entry, columns);
    size_t combinations = 1;
    for (const std::vector<Json>& values : row.parameters) {
      combinations = std::min<size_t>(combinations * values.size(), kMaxMeasurements + 1);
    }
    if (combinations > kMaxMeasurements) {
      source.Fail(entry.location(), text::Quoted(entry.key()), " has more than the limit of ",
                  kMaxMeasurements, " combinations of parameters");
    } else if (!row.results.empty() && row.results.size() != combinations) {
      source.Fail(entry.location(), text::Quoted(entry.key()), " has ", row.results.size(),
                  " results for ", combinations, " combinations of parameters");
    }
    const auto described = index.find(entry.key());
    const bool is_described = described != index.end();
    const absl::string_view type =
        is_described ? described->second["type"].Text() : TypeByPrefix(entry.key());
    if (type.empty()) {
      source.Warn(entry.location(), "the unit of ", text::Quoted(entry.key()),
                  " is unknown; keep asv's benchmarks.json in this folder or the one above");
    }
    const auto [metric, unit] =
        MetricOf(type, is_described ? described->second["unit"].Text() : "");
    for (size_t at = 0; at < combinations && source.ok(); ++at) {
      const size_t benchmark =
          out.NewBenchmark(entry.location(), CombinationName(entry.key(), row, at));
      const Collector::Slot slot = out.Measure(entry.location(), benchmark, metric, unit);
      ReadCombination(row, at, slot, out);
      out.SetDefinition(slot, row.version.empty() ? versions[entry.key()] : row.version);
    }
  }
}

}  // namespace
}  // namespace asv

Reader AsvReader() {
  return {.format = "asv",
          .recognises = asv::Recognises,
          .read = asv::Read,
          .is_json = true,
          .json_keys = {"commit_hash", "results"}};
}

}  // namespace perflab::formats
