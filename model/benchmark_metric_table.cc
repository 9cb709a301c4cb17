#include "model/benchmark_metric_table.h"

#include "absl/strings/str_cat.h"

namespace perflab::model {
namespace {

// Lengths, not separators, because a name may hold any character.
std::string KeyOf(const v1::Subject& subject) {
  return absl::StrCat(subject.direction(), ":", subject.metric().size(), ":", subject.unit().size(),
                      ":", subject.metric(), subject.unit(), subject.benchmark());
}

}  // namespace

uint32_t BenchmarkMetricTable::Intern(const formats::Measurement& measurement) {
  v1::Subject subject;
  subject.set_benchmark(measurement.benchmark);
  subject.set_metric(measurement.metric);
  subject.set_unit(measurement.unit);
  subject.set_direction(ToProto(measurement.direction));
  if (const auto found = ids_.find(KeyOf(subject)); found != ids_.end()) return found->second;
  subject.set_id(size() + 1);
  Append(std::move(subject));
  return size();
}

void BenchmarkMetricTable::Append(v1::Subject subject) {
  ids_.emplace(KeyOf(subject), subject.id());
  subjects_.push_back(std::move(subject));
}

}  // namespace perflab::model
