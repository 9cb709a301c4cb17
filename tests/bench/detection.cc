#include <random>

#include "absl/strings/str_join.h"
#include "analyzer/alerts/survey.h"
#include "tests/bench/contest.h"

namespace perflab::test {
namespace {

constexpr int kPoints = 300;
constexpr uint32_t kSeriesForPeer = 310;

constexpr const char* kPeerScript = R"(
import sys, time, numpy, ruptures
series = numpy.log(numpy.loadtxt(sys.argv[1]))
start = time.perf_counter_ns()
for values in series:
    ruptures.KernelCPD(kernel="rbf", min_size=3).fit(values).predict(pen=5)
print((time.perf_counter_ns() - start) / len(series))
)";

// Benchmarks have 0.5, 1, 2 or 4% of noise, and a spike in 100 points. One in 20 has a step.
class SeededHistory {
 public:
  SeededHistory() : noise_(size_t{1} << 20U) {
    for (double& value : noise_)
      value = std::normal_distribution<double>()(random_) + (random_() % 100 == 0 ? 8 : 0);
    v1::ReadLaunchesResponse names;
    for (int benchmark = 1; benchmark <= kBenchmarks; ++benchmark) {
      v1::Subject& subject = *names.add_subjects();
      subject.set_id(benchmark);
      subject.set_benchmark(absl::StrCat("Case", benchmark));
      subject.set_metric("time");
      subject.set_unit("ns");
      subject.set_direction(v1::DIRECTION_LOWER_IS_BETTER);
      launch_.add_measurements()->set_subject(benchmark);
      samples_.push_back(launch_.mutable_measurements(benchmark - 1)->mutable_samples()->Add());
    }
    results.Read(names);
  }

  void AddRevision(int platforms) {
    const int revision = static_cast<int>(newest_first.size());
    launch_.set_revision(absl::StrCat(revision));
    newest_first.emplace(newest_first.begin())->set_id(launch_.revision());
    for (int platform = 0; platform < platforms; ++platform) {
      const double* noise = &noise_[random_() % (noise_.size() - kBenchmarks)];
      double** samples = samples_.data();
      for (int at = 0; at < kBenchmarks; ++at) {
        const double step = at % 20 == at / 20 % 4 && revision > 10 + at / 20 ? 1.2 : 1;
        *samples[at] = (100 + at) * step * (1 + 0.005 * (1 << at % 4) * noise[at]);
      }
      launch_.set_id(launch_.id() + 1);
      launch_.set_machine(absl::StrCat("m", platform));
      v1::ReadLaunchesResponse response;
      *response.add_launches() = launch_;
      results.Read(std::move(response));
    }
    results.EndReading();
  }

  analyzer::Results results;
  std::vector<v1::Revision> newest_first;

 private:
  std::mt19937 random_{1};
  std::vector<double> noise_;
  v1::Launch launch_;
  std::vector<double*> samples_;
};

}  // namespace

void BenchDetection() {
  SeededHistory history;
  for (int revision = 0; revision < kPoints; ++revision) history.AddRevision(kPlatforms);
  analyzer::ShiftCache cache;
  const Measure survey = TimeOf([&] {
    const analyzer::Line line = history.results.LineOf(history.newest_first);
    if (analyzer::Survey(history.results, line, {}, {}, cache).groups().empty())
      throw std::runtime_error("no step was found");
  });
  const double whole = survey();

  const World world;
  std::string sample;
  for (uint32_t at = 0; at < kSeriesForPeer; ++at) {
    const std::vector<double> values = analyzer::ValuesOf(history.results.series()[at].points);
    absl::StrAppend(&sample, absl::StrJoin(values, " "), "\n");
  }
  world.Write("sample", sample);
  world.Write("peer.py", kPeerScript);
  const double peer = std::stod(world.Shell("python peer.py sample"));
  Print({"Detection in 155,000 series of 300 points, for each",
         "ruptures' `KernelCPD`",
         {whole / (kBenchmarks * kPlatforms), peer},
         1.0 / 20});
  history.AddRevision(1);
  Print({"Detection after one platform's new revision", "the full pass", {survey(), whole}, 0.05});
  history.AddRevision(kPlatforms);
  Print({"The same on all 31 platforms", "the full pass", {survey(), whole}, 0.05});
}

}  // namespace perflab::test
