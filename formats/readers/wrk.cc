// The output of wrk and wrk2. A benchmark is named by its URL's path, since ports come and go.
#include <cmath>
#include <string>
#include <vector>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "formats/readers/common_fields.h"
#include "formats/readers/reader.h"
#include "formats/syntax/logs.h"
#include "formats/syntax/regex.h"

namespace perflab::formats {
namespace wrk {
namespace {

const RE2& Start() {
  static const RE2 start(R"(Running \S+ test @ (\w+://[^/\s]*)(\S*))");
  return start;
}

struct Load {
  struct Value {
    std::string metric;
    Unit unit;
    double number;
  };

  Location location;
  absl::string_view host;
  absl::string_view path;
  std::string definition;
  std::vector<Value> values;
  double requests = 0;
  double refused = 0;  // Answered with an error.
  double lost = 0;
  bool ended = false;
  bool uncorrected = false;  // wrk2 may give a second distribution.
};

// "p99" for "99.000", and "p99.9" for "99.900".
std::string PercentileName(double percent) {
  return percent == 100 ? "max" : absl::StrCat("p", percent);
}

void ReadLine(absl::string_view line, Source& source, Load& load) {
  static const RE2 connections(R"((\d+)\s+threads and\s+(\d+)\s+connections)");
  static const RE2 latency(R"((Latency|[\d.]+%)\s+([\d.]+)([a-z]+)(?:\s.*)?)");
  static const RE2 requests(R"((\d+)\s+requests in .*)");
  static const RE2 sockets(
      R"(Socket errors: connect (\d+), read (\d+), write (\d+), timeout (\d+))");
  static const RE2 total(
      R"((Non-2xx or 3xx responses|Requests/sec|Transfer/sec):\s+([\d.]+)([KMGTP]?)B?)");
  const Location location = source.LocationOf(line);
  const auto number = [&](absl::string_view written) {
    return PrintedNumber(written, source, location);
  };
  std::array<absl::string_view, 4> parts;
  if (absl::StrContains(line, "Uncorrected Latency")) load.uncorrected = true;
  if (Match(line, connections, parts[0], parts[1])) {
    load.definition = absl::StrCat("-t", parts[0], " -c", parts[1]);
  } else if (!load.uncorrected && Match(line, latency, parts[0], parts[1], parts[2])) {
    absl::string_view label = parts[0];
    const bool is_percentile = absl::ConsumeSuffix(&label, "%");
    const std::string metric = is_percentile ? PercentileName(number(label)) : std::string(kTime);
    load.values.push_back(
        {metric, NormaliseUnit(kNanoseconds), PrintedTime(parts[1], parts[2], source, location)});
  } else if (Match(line, requests, parts[0])) {
    load.requests = number(parts[0]);
  } else if (Match(line, sockets, parts[0], parts[1], parts[2], parts[3])) {
    for (const absl::string_view count : parts) load.lost += number(count);
  } else if (Match(line, total, parts[0], parts[1], parts[2])) {
    const double power =
        parts[2].empty() ? 0 : static_cast<double>(absl::string_view(" KMGTP").find(parts[2]));
    const double amount = number(parts[1]) * std::pow(1024, power);
    if (absl::StartsWith(parts[0], "Non")) load.refused = amount;
    if (parts[0] == "Requests/sec")
      load.values.push_back({std::string(kThroughput), NormaliseUnit("req/s"), amount});
    if (parts[0] == "Transfer/sec")
      load.values.push_back({"bytes_per_second", NormaliseUnit("B/s"), amount});
    load.ended = parts[0] == "Transfer/sec"
                     ? absl::EndsWith(line, "B")
                     : parts[0] == "Requests/sec" && !IsUnfinished(line, source.text());
  }
}

bool Recognises(const Document& document) {
  return absl::StrContains(document.text(), " test @ ") && Search(document.text(), Start());
}

void Read(Document& document, Companions& /*companions*/, Collector& out) {
  Source& source = document.source();
  std::vector<Load> loads;
  for (const absl::string_view line : LinesOf(source.text())) {
    if (Load next{source.LocationOf(line)}; Match(line, Start(), next.host, next.path)) {
      loads.push_back(std::move(next));
    } else if (!loads.empty()) {
      ReadLine(line, source, loads.back());
    }
  }
  const auto all_share = [&](auto Load::* field) {
    return std::ranges::all_of(loads,
                               [&](const Load& one) { return one.*field == loads.front().*field; });
  };
  const bool one_host = all_share(&Load::host);
  const bool one_definition = all_share(&Load::definition);
  for (Load& load : loads) {
    if (!load.ended)
      return source.Fail(load.location,
                         "the output of this test is cut off; run it or copy the file again");
    const size_t benchmark = out.AddBenchmarkOrStartRun(
        load.location,
        absl::StrCat(one_host ? "" : load.host, load.path.empty() ? "/" : load.path,
                     one_definition ? "" : " ", one_definition ? "" : load.definition));
    if (load.refused >= load.requests) {
      out.SetOutcome(load.location, benchmark, Outcome::kFailed, "no request succeeded");
      continue;
    }
    // A server that answers with errors may well be faster.
    load.values.push_back({std::string(kErrors),
                           {"%"},
                           100 * (load.refused + load.lost) / (load.requests + load.lost)});
    for (const auto& [metric, unit, number] : load.values) {
      const Collector::Slot slot = out.Measure(load.location, benchmark, metric, unit);
      out.SetSummary(load.location, slot, Summary{number});
      out.SetDefinition(slot, load.definition);
      if (metric == kThroughput) out.SetLastOperations(slot, load.requests);
    }
  }
}

}  // namespace
}  // namespace wrk

Reader WrkReader() {
  return {.format = "wrk", .recognises = wrk::Recognises, .read = wrk::Read, .is_console = true};
}

}  // namespace perflab::formats
