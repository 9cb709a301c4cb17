// JMH's -rf json. Each fork is a process.
#include <cmath>
#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "common/formats/reader.h"
#include "common/formats/readers/fields.h"

namespace perflab::formats {
namespace jmh {
namespace {

// The entries of one benchmark and set of parameters.
struct Namesakes {
  int timed = 0;
  int counted = 0;
  absl::string_view threads;
  bool threads_differ = false;
};

std::string NameOf(Json entry) {
  return absl::StrCat(entry["benchmark"].String(), ParameterList(entry["params"]));
}

bool IsThroughput(Json entry) { return entry["mode"].Text() == "thrpt"; }

// Sample mode keeps, for each fork and iteration, pairs of a value and how often it was seen.
template <typename Visit>
void ForEachBucket(Json metric, Visit visit) {
  size_t fork = 0;
  for (const Json iterations : metric["rawDataHistogram"].Items()) {
    for (const Json buckets : iterations.Items()) {
      for (const Json bucket : buckets.Items()) {
        const std::vector<Json> pair = bucket.Items().ToVector();
        const double count = pair.size() == 2 ? pair[1].Number() : -1;
        if (count >= 0 && count == std::floor(count)) {
          visit(fork, pair[0], count);
        } else {
          bucket.Reject("a value and its count");
        }
      }
    }
    ++fork;
  }
}

// Returns the number of the next launch.
size_t ReadMetric(Json metric, Collector::Slot slot, size_t first_launch, Collector& out) {
  size_t launch = first_launch;
  for (const Json fork : metric["rawData"].Items()) out.AddSamples(fork, slot, launch++);
  ForEachBucket(metric, [&](size_t fork, Json value, double count) {
    if (!out.HasRoomFor(value.place(), count)) return;
    out.AddSample(value.place(), slot, value.Number(), fork, static_cast<uint64_t>(count));
  });
  if (const std::optional<double> score = metric["score"].OptionalNumber()) {
    out.SetSummary(
        metric.place(), slot,
        Summary{.centre = *score, .mean = score, .error = metric["scoreError"].OptionalNumber()});
  }
  return launch;
}

void ReadEntry(Json entry, size_t benchmark, size_t& launch, Collector& out) {
  const Json primary = entry["primaryMetric"];
  Unit unit = NormaliseUnit(primary["scoreUnit"].String());
  if (IsThroughput(entry)) {
    unit.direction = Direction::kHigherIsBetter;
  } else if (unit.name != kNanoseconds) {
    primary["scoreUnit"].Reject("a time for each operation unless the mode is thrpt");
  }
  launch = ReadMetric(primary, out.Measure(entry.place(), benchmark, MetricForUnit(unit), unit),
                      launch, out);
  for (const Json secondary : entry["secondaryMetrics"].Members()) {
    // Older versions put a middle dot before the name.
    if (!absl::EndsWith(secondary.key(), "gc.alloc.rate.norm")) continue;
    const Unit bytes = NormaliseUnit(secondary["scoreUnit"].String());
    launch = ReadMetric(secondary, out.Measure(secondary.place(), benchmark, kAllocated, bytes),
                        launch, out);
  }
}

bool Recognises(const Document& document) { return document.json().First().Has("primaryMetric"); }

void Read(Document& document, Companions& /*companions*/, Collector& out) {
  absl::flat_hash_map<std::string, Namesakes> by_name;
  double samples = 0;
  for (const Json entry : document.json().Items()) {
    Namesakes& namesakes = by_name[NameOf(entry)];
    if (namesakes.timed + namesakes.counted == 0) namesakes.threads = entry["threads"].Text();
    namesakes.threads_differ |= namesakes.threads != entry["threads"].Text();
    ++(IsThroughput(entry) ? namesakes.counted : namesakes.timed);
    ForEachBucket(entry["primaryMetric"], [&](size_t, Json, double count) { samples += count; });
    if (!out.HasRoomFor(entry.place(), samples)) return;
  }

  size_t launch = 0;
  for (const Json entry : document.json().Items()) {
    const std::string name = NameOf(entry);
    const Namesakes& namesakes = by_name[name];
    // A throughput and a time are two metrics of one benchmark, but two times are not.
    if (namesakes.timed <= 1 && namesakes.counted <= 1 && !namesakes.threads_differ) {
      ReadEntry(entry, out.FindOrAddBenchmark(entry.place(), name), launch, out);
      continue;
    }
    std::string variant(entry["mode"].String());
    if (namesakes.threads_differ) absl::StrAppend(&variant, ", threads=", entry["threads"].Text());
    ReadEntry(entry, out.NewBenchmark(entry.place(), name, variant), launch, out);
  }
}

}  // namespace
}  // namespace jmh

Reader JmhReader() { return {"jmh", true, jmh::Recognises, jmh::Read}; }

}  // namespace perflab::formats
