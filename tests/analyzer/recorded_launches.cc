#include "tests/analyzer/recorded_launches.h"

#include <algorithm>
#include <numeric>
#include <random>

#include "analyzer/matrix/from_files.h"
#include "analyzer/matrix/options.h"
#include "analyzer/statistics/descriptive.h"
#include "formats/files/load_paths.h"
#include "formats/files/read.h"
#include "tests/support/testing.h"

namespace perflab::test {
namespace {

// The launches at the start of `order` are compared.
v1::Matrix CompareFirst(const LaunchFiles& recorded, const std::vector<size_t>& order,
                        const LaunchReplay& replay, const std::function<bool(size_t)>& is_slowed) {
  analyzer::FileResults files;
  for (size_t at = 0; at < replay.launches; ++at) {
    files.Add("", "base", recorded[order[at]]);
    formats::Results diff = recorded[order[replay.launches + at]];
    for (size_t benchmark = 0; benchmark < diff.measurements.size(); ++benchmark) {
      for (double& sample : diff.measurements[benchmark].launches[0])
        sample *= is_slowed(benchmark) ? replay.slowdown : 1;
    }
    files.Add("", "diff", diff);
  }
  std::vector<size_t> others(order.begin() + static_cast<ptrdiff_t>(2 * replay.launches),
                             order.end());
  std::ranges::sort(others);
  if (replay.with_history) {
    files.SetHistory([&](const v1::Platform&, const v1::Subject& subject) {
      std::vector<double> values;
      values.reserve(others.size());
      for (const size_t launch : others)
        values.push_back(
            statistics::Median(recorded[launch].measurements[subject.id() - 1].launches[0]));
      return values;
    });
  }
  v1::MatrixOptions options;
  options.mutable_noise()->set_nanoseconds(0);
  return files.Compare({"base", "diff"}, Must(analyzer::CompleteOptions(options)));
}

}  // namespace

LaunchFiles LoadLaunches(const std::filesystem::path& file) {
  const formats::ResultSet reading = Must(formats::Read(Must(formats::LoadPaths({&file, 1}))));
  const std::vector<formats::Measurement>& whole = reading.files[0].results.measurements;
  LaunchFiles recorded(whole[0].launches.size());
  for (size_t launch = 0; launch < recorded.size(); ++launch) {
    for (const formats::Measurement& one : whole)
      recorded[launch].measurements.emplace_back(one).launches = {one.launches.at(launch)};
  }
  return recorded;
}

LaunchFiles HeldOutLaunches(const std::string& harness) {
  const LaunchFiles all =
      LoadLaunches(absl::StrCat(PERFLAB_SOURCE_DIR "/tests/bench/launches/", harness, ".csv.gz"));
  return {all.begin() + std::ssize(all) / 2, all.end()};
}

FirmVerdicts ReplayLaunches(const LaunchFiles& recorded, const LaunchReplay& replay) {
  constexpr size_t kOneIn = 8;
  const size_t count = recorded.size();
  std::mt19937 random(1);
  FirmVerdicts verdicts;
  for (size_t trial = 0; trial < count * (count - 1); ++trial) {
    std::vector<size_t> order(count);
    std::iota(order.begin(), order.end(), 0);
    std::swap(order[0], order[trial / (count - 1)]);
    std::swap(order[1], order[1 + trial % (count - 1)]);
    if (replay.launches > 1) std::ranges::shuffle(order, random);
    const auto is_slowed = [&](size_t benchmark) {
      return replay.slowdown == 1 || benchmark % kOneIn == trial % kOneIn;
    };
    const v1::Matrix matrix = CompareFirst(recorded, order, replay, is_slowed);
    for (const v1::Row& row : matrix.rows()) {
      if (!is_slowed(row.subject().id() - 1)) continue;
      const v1::Verdict verdict = row.cells(0).verdict();
      ++verdicts.trials;
      verdicts.firm +=
          verdict == v1::VERDICT_SLOWER || (verdict == v1::VERDICT_FASTER && replay.slowdown == 1)
              ? 1
              : 0;
    }
  }
  return verdicts;
}

}  // namespace perflab::test
