// k6's summary: exported, as handleSummary gets it, in its machine-readable form, or as printed.
// Each of its metrics is a benchmark. Times are in ms.
#include <algorithm>
#include <map>
#include <string>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "absl/time/time.h"
#include "formats/readers/common_fields.h"
#include "formats/readers/reader.h"
#include "formats/syntax/logs.h"
#include "formats/syntax/regex.h"

namespace perflab::formats {
namespace k6 {
namespace {

struct MetricSummary {
  Location location;
  std::string name;
  bool is_time = false;
  std::map<std::string, double> values;  // Without the brackets of "p(95)".
};

absl::string_view WithoutTags(absl::string_view name) { return name.substr(0, name.find('{')); }

// The export does not say which trends are times, so only k6's own are known to be.
bool IsOwnTime(absl::string_view name) {
  static const RE2 own(
      R"(http_req_\w+|(?:iteration|group|grpc_req|ws_session)_duration|ws_(?:connecting|ping))");
  return Match(WithoutTags(name), own);
}

void Add(const MetricSummary& metric, Collector& out) {
  const auto stated = [&](const char* key) {
    const auto found = metric.values.find(key);
    return found == metric.values.end() ? std::nullopt : std::optional(found->second);
  };
  const auto add = [&](absl::string_view name, const Unit& unit, const Summary& summary) {
    const size_t benchmark = out.FindOrAddBenchmark(
        metric.location, metric.name == "checks_failed" ? "checks" : metric.name);
    const Collector::Slot slot = out.Measure(metric.location, benchmark, name, unit);
    out.SetSummary(metric.location, slot, summary);
    if (metric.name == "http_reqs") out.SetLastOperations(slot, stated("count").value_or(0));
  };
  const absl::string_view name = WithoutTags(metric.name);
  if (stated("med") || stated("avg")) {
    // A part that had no samples is all zeros.
    if (stated("max") == 0 && name != metric.name) return;
    const Unit unit = CounterUnit(metric.is_time ? "ms" : "");
    add(MetricForUnit(unit), unit,
        {.centre = stated("med").value_or(stated("avg").value_or(0)),
         .mean = stated("avg"),
         .median = stated("med"),
         .min = stated("min"),
         .max = stated("max")});
    for (const auto& [key, value] : metric.values) {
      if (key.starts_with('p')) add(key, unit, {value});
    }
  } else if (name == "http_req_failed" || name == "checks" || name == "checks_failed") {
    const double share = stated("rate").value_or(stated("value").value_or(0));
    add(kErrors, {"%"}, {100 * (name == "checks" ? 1 - share : share)});
  } else if ((name == "http_reqs" || name == "iterations") && stated("rate")) {
    add(kThroughput, NormaliseUnit(name == "iterations" ? "iter/s" : "req/s"), {*stated("rate")});
  } else if (!absl::StartsWith(name, "vus") && !absl::StartsWith(name, "checks_")) {
    for (const char* key : {"count", "value", "rate"}) {
      if (stated(key)) return add(key[0] == 'c' ? key : "value", CounterUnit(""), {*stated(key)});
    }
  }
}

// k6 writes them in no order.
void AddAll(std::vector<MetricSummary> metrics, Collector& out) {
  std::ranges::sort(metrics, {}, &MetricSummary::name);
  for (const MetricSummary& metric : metrics) Add(metric, out);
}

std::string KeyOf(absl::string_view written) {
  return absl::StrReplaceAll(written, {{"(", ""}, {")", ""}});
}

bool Recognises(const Document& document) {
  const Json root = document.json();
  return (root["metrics"].is_object() &&
          (root.Has("root_group") || root["metrics"].Has("iteration_duration") ||
           root["metrics"].Has("http_req_duration"))) ||
         root["results"]["metrics"].First().Has("contains");
}

void Read(Document& document, Companions& /*companions*/, Collector& out) {
  const Json root = document.json();
  out.facts().harness = Versioned("k6", root["metadata"]["k6_version"].Text());
  std::vector<MetricSummary> metrics;
  const auto read = [&](Json entry, absl::string_view name) {
    MetricSummary& metric = metrics.emplace_back(MetricSummary{
        entry.location(), std::string(name),
        entry.Has("contains") ? entry["contains"].Text() == "time" : IsOwnTime(name)});
    for (const Json value : (entry.Has("values") ? entry["values"] : entry).Members()) {
      if (value.is_number() || value.is_string())
        metric.values[KeyOf(value.key())] = value.Number();
    }
  };
  for (const Json entry : root["metrics"].Members()) read(entry, entry.key());
  for (const Json list : {root["results"]["metrics"], root["results"]["checks"]["metrics"]}) {
    for (const Json entry : list.Items()) read(entry, entry["name"].String());
  }
  AddAll(std::move(metrics), out);
}

// "avg=1.2ms min=…" for a trend, "25.00% 2 out of 8" for a rate, and "8 126.9/s" for a counter.
void ReadPrinted(absl::string_view printed, Source& source, MetricSummary& metric) {
  const std::vector<absl::string_view> words =
      absl::StrSplit(printed, absl::ByAnyChar(" \t"), absl::SkipEmpty());
  const auto number = [&](absl::string_view written) {
    return PrintedNumber(written, source, metric.location);
  };
  if (absl::EndsWith(words[0], "%")) {
    metric.values["rate"] = number(absl::StripSuffix(words[0], "%")) / 100;
  } else if (words.size() == 2 && absl::EndsWith(words[1], "/s")) {
    metric.values = {{"count", number(words[0])},
                     {"rate", number(absl::StripSuffix(words[1], "/s"))}};
  } else if (absl::StrContains(words[0], '=')) {
    for (const absl::string_view word : words) {
      const std::pair<absl::string_view, absl::string_view> stated = absl::StrSplit(word, '=');
      const auto [key, value] = stated;
      absl::Duration time;
      const bool is_time = absl::EndsWith(value, "s") &&
                           absl::ParseDuration(absl::StrReplaceAll(value, {{"µ", "u"}}), &time);
      const bool lost_its_unit = metric.is_time && !is_time;
      metric.is_time = is_time;
      if (lost_its_unit) return FailAsDamaged(printed, source);
      metric.values[KeyOf(key)] = is_time ? absl::ToDoubleMilliseconds(time) : number(value);
    }
  }
}

bool RecognisesConsole(const Document& document) {
  static const RE2 trend(R"((?:iteration|http_req)_duration\.*:\s+\S+=)");
  return absl::StrContains(document.text(), "_duration") && Search(document.text(), trend);
}

void ReadConsole(Document& document, Companions& /*companions*/, Collector& out) {
  static const RE2 row(R"((?:[✓✗]\s+)?(?:(\w+)|\{ (.*) \})\.\.+:\s+(\S.*))");
  Source& source = document.source();
  std::vector<MetricSummary> metrics;
  absl::flat_hash_set<std::string> seen;
  absl::string_view parent;
  bool in_part = false;  // A full summary repeats the metrics for each scenario and group.
  for (const absl::string_view line : LinesOf(source.text())) {
    if (absl::StartsWith(line, "█ SCENARIO") || absl::StartsWith(line, "█ GROUP")) in_part = true;
    if (absl::StartsWith(line, "█ TOTAL")) in_part = false;
    absl::string_view name;
    absl::string_view tags;
    absl::string_view printed;
    if (in_part || !Match(line, row, name, tags, printed)) continue;
    if (!name.empty()) parent = name;
    MetricSummary metric{source.LocationOf(line),
                         name.empty() ? absl::StrCat(parent, "{", tags, "}") : std::string(name)};
    ReadPrinted(printed, source, metric);
    if (!seen.insert(metric.name).second) {
      AddAll(std::exchange(metrics, {}), out);
      out.StartRun();
      seen = {metric.name};
    }
    metrics.push_back(std::move(metric));
  }
  AddAll(std::move(metrics), out);
}

}  // namespace
}  // namespace k6

Reader K6Reader() {
  return {.format = "k6",
          .recognises = k6::Recognises,
          .read = k6::Read,
          .is_json = true,
          .json_keys = {"root_group"}};
}

Reader K6ConsoleReader() {
  return {.format = "k6-console",
          .recognises = k6::RecognisesConsole,
          .read = k6::ReadConsole,
          .main_format = "k6",
          .is_console = true};
}

}  // namespace perflab::formats
