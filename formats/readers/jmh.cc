// JMH's -rf json. Each fork is a process.
#include <cmath>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "formats/readers/common_fields.h"
#include "formats/readers/jmh.h"
#include "formats/readers/reader.h"

namespace perflab::formats {
namespace jmh {
namespace {

Trial TrialOf(Json entry) {
  return {entry.location(),
          absl::StrCat(entry["benchmark"].String(), ParameterList(entry["params"])),
          entry["mode"].Text(), entry["threads"].Text()};
}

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
    if (!out.HasRoomFor(value.location(), count)) return;
    out.AddSample(value.location(), slot, value.Number(), fork, static_cast<uint64_t>(count));
  });
  if (const std::optional<double> score = metric["score"].OptionalNumber()) {
    out.SetSummary(
        metric.location(), slot,
        Summary{.centre = *score, .mean = score, .error = metric["scoreError"].OptionalNumber()});
  }
  return launch;
}

// Some profilers give only text, or nothing for an iteration.
bool HasOnlyNumbers(Json metric) {
  for (const Json fork : metric["rawData"].Items()) {
    for (const Json value : fork.Items()) {
      if (!std::isfinite(value.Number())) return false;
    }
  }
  return std::isfinite(metric["score"].OptionalNumber().value_or(0));
}

bool Recognises(const Document& document) { return document.json().First().Has("primaryMetric"); }

void Read(Document& document, Companions& /*companions*/, Collector& out) {
  const Json first = document.json().First();
  out.facts().runtime = Versioned("JDK", first["jdkVersion"].Text());
  out.facts().harness = Versioned("JMH", first["jmhVersion"].Text());
  Trials trials(document.source(), out);
  double samples = 0;
  for (const Json entry : document.json().Items()) {
    trials.Observe(TrialOf(entry));
    ForEachBucket(entry["primaryMetric"], [&](size_t, Json, double count) { samples += count; });
    if (!out.HasRoomFor(entry.location(), samples)) return;
  }

  size_t launch = 0;
  for (const Json entry : document.json().Items()) {
    const Trial trial = TrialOf(entry);
    const size_t benchmark = trials.Add(trial);
    const auto read = [&](Json metric, absl::string_view label) {
      launch =
          ReadMetric(metric, trials.Measure(trial, benchmark, label, metric["scoreUnit"].String()),
                     launch, out);
    };
    read(entry["primaryMetric"], "");
    for (const Json secondary : entry["secondaryMetrics"].Members()) {
      if (HasOnlyNumbers(secondary)) read(secondary, secondary.key());
    }
  }
}

}  // namespace
}  // namespace jmh

Reader JmhReader() {
  return {.format = "jmh",
          .recognises = jmh::Recognises,
          .read = jmh::Read,
          .is_json = true,
          .json_keys = {"jmhVersion", "benchmark"}};
}

}  // namespace perflab::formats
