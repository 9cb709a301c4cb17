// The pacer, over a simulated harness.
#include "analyzer/pacing/job_pacer.h"

#include <random>

#include "model/measuring_method.h"
#include "tests/support/protos.h"
#include "tests/support/testing.h"

namespace perflab::analyzer {
namespace {

using testing::Each;
using testing::ElementsAre;

class SimulatedJob {
 public:
  // What a benchmark reports in one launch.
  using Value = std::function<double(const std::string& benchmark, const v1::Launch& launch)>;

  explicit SimulatedJob(std::vector<std::string> benchmarks) {
    suite.listed = std::move(benchmarks);
  }

  std::unique_ptr<model::Pacer> NewPacer() const {
    auto pacer = analyzer::NewPacer(test::Proto<v1::Run>("request { arms {} arms {} }"), {suite});
    for (const std::string& name : suite.listed) {
      auto subject = test::Proto<v1::Subject>(
          "metric: 'time' unit: 'ns' direction: DIRECTION_LOWER_IS_BETTER");
      subject.set_id(IdOf(name));
      subject.set_benchmark(name);
      pacer->Add(subject);
    }
    return pacer;
  }

  // With `restarts`, a new pacer takes over for each stage.
  v1::Tally Run(const Value& value, bool restarts = false) {
    launches.clear();
    std::unique_ptr<model::Pacer> pacer = NewPacer();
    for (v1::StagePlan plan; !(plan = pacer->Next()).batches().empty();) {
      size_t told = restarts ? 0 : launches.size();
      for (const v1::StagePlan::Batch& batch : plan.batches()) Launch(batch, value);
      if (restarts) pacer = NewPacer();
      for (; told < launches.size(); ++told) pacer->Add(launches[told]);
    }
    const v1::SuiteNoise noise = pacer->NoiseOf(0);
    for (const v1::KnownNoise& one : noise.benchmarks()) learnt[one.listed()] = one;
    return pacer->Progress().tally;
  }

  // Of each round of that benchmark, checks apart.
  std::vector<std::string> MethodsOf(const std::string& benchmark) const {
    std::vector<std::string> methods;
    for (const v1::Launch& launch : launches) {
      if (launch.arm() == 0 && !launch.method().check() &&
          std::ranges::count(launch.listed(), benchmark) > 0)
        methods.push_back(model::MethodText(launch.method()));
    }
    return methods;
  }

  model::PacedSuite suite{.batch = 10, .lengths = formats::kNativeLengths, .start_waits = 0};
  std::vector<v1::Launch> launches;
  std::map<std::string, v1::KnownNoise> learnt;
  uint64_t waits = 0;

 private:
  uint32_t IdOf(const std::string& name) const {
    return static_cast<uint32_t>(std::ranges::find(suite.listed, name) - suite.listed.begin() + 1);
  }

  void Launch(const v1::StagePlan::Batch& batch, const Value& value) {
    for (uint32_t at = 0; at < 2 * batch.rounds(); ++at) {
      v1::Launch& launch = launches.emplace_back();
      launch.set_id(launches.size());
      launch.set_arm(at % 2);
      launch.set_batch(batch.number());
      launch.set_round(batch.first_round() + at / 2);
      launch.set_wall_ns(batch.listed_size() * batch.method().length_ns());
      launch.set_cpu_ns(launch.wall_ns());
      launch.set_waits(waits);
      *launch.mutable_listed() = batch.listed();
      *launch.mutable_method() = batch.method();
      for (const std::string& name : batch.listed()) {
        v1::Measurement& measurement = *launch.add_measurements();
        measurement.set_subject(IdOf(name));
        measurement.add_samples(value(name, launch));
      }
    }
  }
};

// Around 1,000 ns, and the same for the same launch.
double Noisy(const v1::Launch& launch, double spread) {
  std::mt19937 random(launch.round() * 2 + launch.arm());
  return 1000 * std::lognormal_distribution(0.0, spread)(random);
}

double SteadyOrNoisy(const std::string& benchmark, const v1::Launch& launch) {
  return Noisy(launch, benchmark == "noisy" && !launch.method().at_once() ? 0.15 : 0.002);
}

TEST(Pacer, ASettledBenchmarkLeavesItsBatchAndKnownNoiseSetsTheNextStart) {
  SimulatedJob job({"steady", "noisy"});
  EXPECT_EQ(job.Run(SteadyOrNoisy).settled(), 2);
  EXPECT_EQ(job.MethodsOf("steady"), std::vector<std::string>(8, "2ms"));
  EXPECT_GT(job.MethodsOf("noisy").size(), 16);
  EXPECT_THAT(job.launches.back().listed(), ElementsAre("noisy"));

  job.suite.known = job.learnt;
  job.Run(SteadyOrNoisy);
  EXPECT_EQ(job.MethodsOf("steady"), std::vector<std::string>(6, "2ms"));
}

TEST(Pacer, LongerLaunchesAreKeptWhereTheyAreSteadier) {
  SimulatedJob job({"collects"});
  const auto value = [](const std::string&, const v1::Launch& launch) {
    return Noisy(launch, model::LengthOf(launch.method()) < absl::Milliseconds(8) ? 0.5 : 0.01);
  };
  EXPECT_EQ(job.Run(value).inconclusive(), 0);
  EXPECT_EQ(job.MethodsOf("collects").back(), "8ms");
  job.suite.known = job.learnt;
  job.Run(value);
  EXPECT_THAT(job.MethodsOf("collects"), Each("8ms"));
}

TEST(Pacer, LaunchesGrowUntilTheyAgreeWithALongOne) {
  SimulatedJob job({"warms"});
  // Only once it is warm does the diff show as slower.
  const auto value = [](const std::string&, const v1::Launch& launch) {
    const bool warm = model::LengthOf(launch.method()) > absl::Milliseconds(10);
    return Noisy(launch, 0.002) * (warm ? 1 + 0.2 * launch.arm() : 5);
  };
  EXPECT_EQ(job.Run(value).slower(), 1);
  EXPECT_EQ(job.MethodsOf("warms").back(), "32ms");
  job.suite.known = job.learnt;
  job.Run(value);
  EXPECT_THAT(job.MethodsOf("warms"), Each("32ms"));
}

TEST(Pacer, ALengthThatIsNoLongerNeededShrinksAndOneThatIsComesBack) {
  SimulatedJob job({"mended", "warms"});
  bool is_mended = false;
  const auto value = [&](const std::string& benchmark, const v1::Launch& launch) {
    const bool warm = model::LengthOf(launch.method()) > absl::Milliseconds(10);
    return Noisy(launch, 0.002) * (warm || (is_mended && benchmark == "mended") ? 1 : 5);
  };
  std::vector<std::string> lengths;
  for (int done = 0; done < 8; ++done) {
    job.Run(value);
    lengths.push_back(job.MethodsOf("mended").back());
    EXPECT_EQ(job.MethodsOf("warms").back(), "32ms");
    job.suite.known = job.learnt;
    is_mended = true;
  }
  EXPECT_THAT(lengths, ElementsAre("32ms", "32ms", "32ms", "32ms", "8ms", "8ms", "8ms", "2ms"));
}

TEST(Pacer, OneDisturbedCheckLengthensNothing) {
  SimulatedJob job({"steady"});
  int checks = 0;
  job.Run([&](const std::string&, const v1::Launch& launch) {
    return Noisy(launch, 0.002) * (launch.method().check() && ++checks == 1 ? 3 : 1);
  });
  EXPECT_THAT(job.MethodsOf("steady"), Each("2ms"));
}

TEST(Pacer, ACoreIsSharedOnlyWhereItHelpsAndNothingWaits) {
  SimulatedJob job({"steady", "noisy"});
  job.suite.can_share_core = [](const std::string&) { return true; };
  const auto back_to_back = Each(testing::Not(testing::HasSubstr("at once")));
  EXPECT_EQ(job.Run(SteadyOrNoisy).inconclusive(), 0);
  EXPECT_EQ(job.MethodsOf("noisy").back(), "4ms, at once on one core");
  EXPECT_THAT(job.MethodsOf("steady"), back_to_back);
  job.waits = 20;
  job.Run(SteadyOrNoisy);
  EXPECT_THAT(job.MethodsOf("noisy"), back_to_back);
}

TEST(Pacer, LaunchesAtOnceGrowWhereShortOnesDoNotHelp) {
  SimulatedJob job({"misses"});
  job.suite.can_share_core = [](const std::string&) { return true; };
  const auto value = [](const std::string&, const v1::Launch& launch) {
    const bool is_long = model::LengthOf(launch.method()) > absl::Milliseconds(10);
    return Noisy(launch, launch.method().at_once() && is_long ? 0.01 : 0.3);
  };
  job.Run(value);
  EXPECT_EQ(job.MethodsOf("misses").back(), "16ms, at once on one core");
  EXPECT_LE(job.MethodsOf("misses").size(), 24);
  job.suite.known = job.learnt;
  job.Run(value);
  EXPECT_THAT(job.MethodsOf("misses"), Each(testing::AnyOf("2ms", "16ms, at once on one core")));
}

TEST(Pacer, AfterASlowStartSteadyBenchmarksJoinTheLaunchesThatShareACore) {
  SimulatedJob job({"steady", "noisy"});
  job.suite.start = absl::Seconds(1);
  job.suite.can_share_core = [](const std::string&) { return true; };
  job.Run(SteadyOrNoisy);
  EXPECT_THAT(job.MethodsOf("steady").back(), testing::HasSubstr("at once"));
  for (const v1::Launch& launch : job.launches) EXPECT_EQ(launch.listed_size(), 2);

  job.Run([](const std::string&, const v1::Launch& launch) { return Noisy(launch, 0.002); });
  EXPECT_THAT(job.MethodsOf("steady"), std::vector<std::string>(8, "32ms"));
}

TEST(Pacer, ANewOneTakesOverWhereAnotherLeftOff) {
  SimulatedJob job({"steady", "noisy"});
  job.Run(SteadyOrNoisy);
  const std::vector<std::string> unbroken = job.MethodsOf("noisy");
  job.Run(SteadyOrNoisy, /*restarts=*/true);
  EXPECT_EQ(job.MethodsOf("noisy"), unbroken);
}

}  // namespace
}  // namespace perflab::analyzer
