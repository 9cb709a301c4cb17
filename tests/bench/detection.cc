#include <ctime>
#include <iostream>
#include <random>

#include "absl/strings/str_join.h"
#include "analyzer/alerts/change_scan.h"
#include "tests/bench/comparison.h"

namespace perflab::test {
namespace {

constexpr int kPoints = 300;
constexpr uint32_t kSeriesForPeer = 310;

// KernelCPD is the part of ruptures that is written in C. Its RBF kernel is the more accurate, and
// its linear one the faster. Without a gamma, the first would build a Gram matrix to choose one;
// scaling each series by its quartiles gives about the same choice for less.
constexpr const char* kPeerScript = R"(
import sys, time, numpy, ruptures
series = numpy.log(numpy.loadtxt(sys.argv[1]))
kernel = sys.argv[2]
params, penalty = {"rbf": ({"gamma": 2.0}, 5), "linear": (None, 20)}[kernel]
start = time.perf_counter_ns()
low, high = numpy.percentile(series, [25, 75], axis=1, keepdims=True)
for values in (series - low) / (high - low):
    ruptures.KernelCPD(kernel=kernel, min_size=3, params=params).fit(values).predict(pen=penalty)
print((time.perf_counter_ns() - start) / len(series))
)";

// Benchmarks have 0.5, 1, 2 or 4% of noise, and a spike in 100 points. One in 20 has a step.
class SeededHistory {
 public:
  SeededHistory() : noise_(size_t{1} << 20U) {
    for (double& value : noise_)
      value = std::normal_distribution<double>()(random_) + (random_() % 100 == 0 ? 8 : 0);
    v1::SeriesList names;
    for (int benchmark = 1; benchmark <= kBenchmarks; ++benchmark) {
      v1::Subject& subject = *names.add_subjects();
      subject.set_id(benchmark);
      subject.set_benchmark(absl::StrCat("Case", benchmark));
      subject.set_metric("time");
      subject.set_unit("ns");
      subject.set_direction(v1::DIRECTION_LOWER_IS_BETTER);
    }
    for (int platform = 0; platform < kPlatforms; ++platform) {
      names.add_platforms()->set_machine_id(platform);
      names.mutable_platforms(platform)->set_machine(absl::StrCat("m", platform));
    }
    results.RegisterSeries(names);
    std::vector<v1::Revision> newest_first(kPoints);
    for (int age = 0; age < kPoints; ++age)
      newest_first[age].set_id(absl::StrCat(kPoints - 1 - age));
    results.ExtendTimeline(
        std::make_shared<analyzer::Timeline>(analyzer::Timeline::Of(newest_first)));
    for (int revision = 0; revision < kPoints; ++revision) {
      for (int platform = 0; platform < kPlatforms; ++platform) Add(revision, platform);
    }
  }

  analyzer::BranchHistory results;

 private:
  void Add(int revision, int platform) {
    v1::ReadPointsResponse response;
    (*response.mutable_circumstances())[0] = {};
    v1::PointSet& set = *response.add_sets();
    set.set_revision(absl::StrCat(revision));
    set.set_machine_id(platform);
    set.add_circumstances(0);
    v1::Points& points = *set.mutable_points();
    const double* noise = &noise_[random_() % (noise_.size() - kBenchmarks)];
    for (int at = 0; at < kBenchmarks; ++at) {
      const double step = at % 20 == at / 20 % 4 && revision > 10 + at / 20 ? 1.2 : 1;
      points.add_subjects(at + 1);
      points.add_values((100 + at) * step * (1 + 0.005 * (1 << at % 4) * noise[at]));
      points.add_spreads(0);
      points.add_circumstances(0);
    }
    results.Add(response);
  }

  std::mt19937 random_{1};
  std::vector<double> noise_;
};

}  // namespace

void BenchDetection() {
  const SeededHistory history;
  analyzer::SeriesChangeCache cache;
  // Processor time, since the survey uses every core and the peer one.
  const std::clock_t start = std::clock();
  if (analyzer::ChangeScan(history.results, {}, {}, {}, cache).groups().empty())
    throw std::runtime_error("no step was found");
  const double whole = 1e9 * static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC;

  const World world;
  std::string sample;
  for (uint32_t at = 0; at < kSeriesForPeer; ++at) {
    const std::vector<double> values = analyzer::ValuesOf(history.results.series()[at].points);
    absl::StrAppend(&sample, absl::StrJoin(values, " "), "\n");
  }
  world.Write("sample", sample);
  world.Write("peer.py", kPeerScript);
  for (const std::string kernel : {"rbf", "linear"}) {
    const double peer = std::stod(world.Shell("python peer.py sample " + kernel));
    Print({"Detection in 155,000 series of 300 points, for each",
           "ruptures' `KernelCPD`, " + kernel,
           {whole / (kBenchmarks * kPlatforms), peer},
           1.0 / 20});
  }
}

void BenchAccuracy() {
  const std::filesystem::path histories = RealData() / "histories";
  if (!std::filesystem::exists(histories)) {
    std::cerr << "Skipped the accuracy of step detection: there is no " << histories << ".\n";
    return;
  }
  const World world(absl::Minutes(30));
  const std::string script = PERFLAB_SOURCE_DIR "/tests/bench/step_accuracy.py";
  std::cout << '\n' << world.Shell("python " + script + " \"$DATA/histories\"") << '\n';
}

}  // namespace perflab::test
