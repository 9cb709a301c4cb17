// Google Benchmark's JSON: a row for each repetition, then rows of aggregates.
#include <algorithm>
#include <array>
#include <map>
#include <string>
#include <utility>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "absl/strings/strip.h"
#include "formats/readers/common_fields.h"
#include "formats/readers/google_benchmark.h"
#include "formats/readers/reader.h"

namespace perflab::formats {
namespace google_benchmark {
namespace {

// Every other number in a row is a counter.
constexpr auto kOwnKeys = std::to_array<absl::string_view>(
    {"family_index", "per_family_instance_index", "repetitions", "repetition_index", "threads",
     "iterations", "memory_iterations", "real_time", "cpu_time"});

struct Row {
  absl::string_view name;
  absl::string_view aggregate;  // "mean", "BigO" and so on; empty for a repetition.
};

class RowReader {
 public:
  RowReader(Json rows, Collector& out) : rows_(rows), out_(out) {}

  void ReadAll(const Source& source) {
    for (const Json row : rows_.Items()) {
      if (!source.ok()) return;
      Read(row);
    }
    for (auto& [index, stated] : aggregates_) {
      const std::optional<double> centre =
          stated.summary.median ? stated.summary.median : stated.summary.mean;
      if (!centre) continue;
      stated.summary.centre = *centre;
      out_.SetSummary(stated.location, {index, 1}, stated.summary);
    }
  }

 private:
  struct Instance {
    size_t benchmark;
    bool has_repetitions = false;
  };

  // Before 2019 only a suffix marked an aggregate, which a benchmark's own name may have too.
  Row ClassifyBySuffix(Json row, absl::string_view name) {
    if (row.Has("big_o") || row.Has("rms")) return {name, "BigO"};
    if (old_names_.empty()) {
      for (const Json other : rows_.Items()) old_names_.insert(other["name"].Text());
    }
    for (const absl::string_view aggregate : {"mean", "median", "stddev"}) {
      absl::string_view stem = name;
      if (absl::ConsumeSuffix(&stem, aggregate) && absl::ConsumeSuffix(&stem, "_") &&
          old_names_.contains(absl::StrCat(stem, "_mean")) &&
          old_names_.contains(absl::StrCat(stem, "_stddev"))) {
        return {stem, aggregate};
      }
    }
    return {name};
  }

  Row Classify(Json row) {
    const absl::string_view name = row["name"].String();
    const Json type = row["run_type"];
    if (type.Text() == "iteration") return {name};
    if (!type.has_value()) return ClassifyBySuffix(row, name);
    if (type.Text() != "aggregate") type.Reject(R"("iteration" or "aggregate")");
    const size_t underscore = name.rfind('_');
    const Json aggregate = row["aggregate_name"];
    const Json run_name = row["run_name"];
    return {run_name.has_value() ? run_name.String() : name.substr(0, underscore),
            aggregate.has_value() ? aggregate.String() : name.substr(underscore + 1)};
  }

  // Repetitions may be interleaved, and two benchmarks may share a name.
  Instance& FindInstance(Json row, absl::string_view name) {
    const Key key = {name, row["family_index"].Text(), row["per_family_instance_index"].Text()};
    if (last_ == nullptr || key != last_key_) {
      const auto [found, added] = instances_.try_emplace(key);
      if (added) found->second.benchmark = out_.NewBenchmark(row.location(), name);
      last_key_ = key;
      last_ = &found->second;
    }
    return *last_;
  }

  void Read(Json row) {
    const auto [name, aggregate] = Classify(row);
    const bool is_repetition = aggregate.empty();
    if (!is_repetition && aggregate != "mean" && aggregate != "median" && aggregate != "stddev") {
      return;
    }
    Instance& instance = FindInstance(row, name);
    if (!is_repetition && instance.has_repetitions) return;
    instance.has_repetitions = is_repetition;
    benchmark_ = instance.benchmark;
    aggregate_ = aggregate;

    const Unit& time_unit = TimeUnit(row["time_unit"]);
    const bool failed = row["error_occurred"].is_true();
    if (failed || row["skipped"].is_true()) {
      out_.SetOutcome(out_.Measure(row.location(), benchmark_, kTime, time_unit),
                      failed ? Outcome::kFailed : Outcome::kSkipped,
                      row[failed ? "error_message" : "skip_message"].Text());
      return;
    }
    Add(row["real_time"], kTime, time_unit);
    if (const Json count = row["iterations"]; is_repetition && count.is_number())
      out_.SetLastOperations(out_.Measure(row.location(), benchmark_, kTime, time_unit),
                             count.Number());
    if (const Json cpu_time = row["cpu_time"]; cpu_time.has_value()) {
      Add(cpu_time, kCpuTime, time_unit);
    }
    for (const Json member : row.Members()) {
      if (member.is_number() && std::ranges::find(kOwnKeys, member.key()) == kOwnKeys.end()) {
        AddCounter(member);
      }
    }
  }

  const Unit& TimeUnit(Json written) {
    if (written.Text() != unit_text_ || written.missing()) {
      unit_text_ = written.Text();
      unit_ = NormaliseUnit(written.missing() && !saw_unit_ ? kNanoseconds : unit_text_);
      if (unit_.name != kNanoseconds) written.Reject("ns, us, ms or s");
      saw_unit_ |= !written.missing();
    }
    return unit_;
  }

  void AddCounter(Json value) {
    auto [found, added] = counters_.try_emplace(value.key());
    if (added) found->second = DescribeCounter(value.key());
    Add(value, found->second.name, found->second.unit);
  }

  void Add(Json value, absl::string_view metric, const Unit& unit) {
    const Collector::Slot slot = out_.Measure(value.location(), benchmark_, metric, unit);
    if (aggregate_.empty()) {
      out_.AddSample(value.location(), slot, value.Number());
      return;
    }
    Summary& summary =
        aggregates_.try_emplace(slot.index, Aggregates{value.location()}).first->second.summary;
    const double scaled = value.Number() * slot.scale;
    if (aggregate_ == "mean") summary.mean = scaled;
    if (aggregate_ == "median") summary.median = scaled;
    if (aggregate_ == "stddev") summary.stddev = scaled;
  }

  using Key = std::array<absl::string_view, 3>;

  Json rows_;
  Collector& out_;
  absl::flat_hash_set<absl::string_view> old_names_;
  absl::flat_hash_map<Key, Instance> instances_;
  absl::flat_hash_map<absl::string_view, MetricAndUnit> counters_;
  std::map<size_t, Aggregates> aggregates_;
  Key last_key_;
  Instance* last_ = nullptr;
  absl::string_view unit_text_ = kNanoseconds;
  Unit unit_ = NormaliseUnit(kNanoseconds);
  bool saw_unit_ = false;
  size_t benchmark_ = 0;
  absl::string_view aggregate_;
};

bool Recognises(const Document& document) {
  const Json rows = document.json()["benchmarks"];
  const Json first = rows.First();
  // Other harnesses have a context and benchmarks too.
  return rows.is_array() &&
         (first.Has("real_time") || first.Has("run_type") ||
          (document.json().Has("context") && (first.missing() || first.Has("cpu_time") ||
                                              document.json()["context"].Has("num_cpus"))));
}

void Read(Document& document, Companions& /*companions*/, Collector& out) {
  const Json context = document.json()["context"];
  out.facts().host = std::string(context["host_name"].Text());
  out.facts().cores = CoreCount(context["num_cpus"].Text());
  out.facts().harness = Versioned("Google Benchmark", context["library_version"].Text());
  RowReader(document.json()["benchmarks"], out).ReadAll(document.source());
}

}  // namespace
}  // namespace google_benchmark

Reader GoogleBenchmarkReader() {
  return {.format = "google-benchmark",
          .recognises = google_benchmark::Recognises,
          .read = google_benchmark::Read,
          .is_json = true,
          .json_keys = {"context", "benchmarks"}};
}

}  // namespace perflab::formats
