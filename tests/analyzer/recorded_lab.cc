#include "tests/analyzer/recorded_lab.h"

#include "analyzer/investigate/investigate.h"
#include "analyzer/matrix/build_matrix.h"
#include "analyzer/matrix/options.h"
#include "analyzer/pacing/extra_rounds.h"
#include "analyzer/pacing/job_pacer.h"
#include "common/text/glob.h"
#include "model/display_text.h"
#include "model/round_schedule.h"
#include "model/run_queries.h"
#include "tests/support/table.h"
#include "tests/support/testing.h"

namespace perflab::test {
namespace {

v1::Run RunOf(const v1::RunRequest& request, bool paced) {
  v1::Run run;
  *run.mutable_request() = request;
  run.mutable_request()->mutable_config()->add_suites()->set_name("s");
  run.set_adaptive(request.rounds() == 0);
  run.set_rounds(run.adaptive() ? model::kRoundSchedule.front() : request.rounds());
  v1::Job& job = *run.add_jobs();
  job.set_state(v1::STATE_SUCCEEDED);
  job.set_machine("linux-x64");
  job.set_paced(paced);
  return run;
}

Recording Drawn(size_t launches, auto distribution) {
  std::mt19937 random(1);
  Recording noise(launches);
  for (auto& launch : noise) {
    launch = {1000 * distribution(random)};
    distribution.reset();
  }
  return noise;
}

}  // namespace

std::vector<Recording> RecordedNoise(const std::string& file) {
  std::map<std::string, Recording> by_benchmark;
  for (TableRow& row : SimpleTable(RealData() / "noise" / file)) {
    Recording& own = by_benchmark[row["benchmark"]];
    const size_t launch = std::stoul(row["launch"]);
    own.resize(std::max(own.size(), launch + 1));
    own[launch].push_back(std::stod(row["value"]));
  }
  std::vector<Recording> recordings;
  recordings.reserve(by_benchmark.size());
  for (auto& [benchmark, own] : by_benchmark) recordings.push_back(std::move(own));
  return recordings;
}

Recording MadeUpNoise(double spread) { return Drawn(2000, std::normal_distribution(1.0, spread)); }

Recording MadeUpWideNoise(double spread) {
  return Drawn(200'000, std::lognormal_distribution(0.0, spread));
}

RecordedLab::RecordedLab(const Recording& noise, unsigned seed, Cost cost, int commits)
    : noise_(noise), random_(seed), cost_(std::move(cost)), last_(absl::StrCat(commits)) {
  for (int at = 1; at <= commits; ++at) parents[absl::StrCat(at)] = {absl::StrCat(at - 1)};
}

void RecordedLab::Launch(const v1::Run& run, const v1::StagePlan::Batch& batch, size_t start,
                         std::vector<v1::Launch>& stored) {
  const std::string& benchmark = batch.listed(0);
  const auto number =
      static_cast<uint32_t>(std::ranges::find(benchmarks, benchmark) - benchmarks.begin() + 1);
  for (uint32_t round = batch.first_round(); round < batch.first_round() + batch.rounds();
       ++round) {
    const size_t pair = (start + round + size_t{97} * number) % (noise_.size() / 2);
    // As in the lab, each side goes first once in every two rounds.
    size_t& first = firsts_[number];
    first = round % 2 == 0 ? random_() % 2 : 1 - first;
    for (int arm = 0; arm < 2; ++arm) {
      v1::Launch& launch = stored.emplace_back();
      launch.set_id(++launches);
      launch.set_machine(run.jobs(0).machine());
      launch.set_suite("s");
      launch.set_arm(arm);
      launch.add_listed(benchmark);
      launch.set_batch(batch.number());
      launch.set_round(round);
      launch.set_recheck(batch.recheck());
      launch.set_layout(run.request().layouts() ? round % model::kLayoutCount + 1 : 0);
      launch.set_wall_ns(absl::ToInt64Nanoseconds(launch_time));
      const double cost =
          *cost_(run.request().arms(arm).revision().id(), benchmark, launch.layout());
      v1::Measurement& measurement = *launch.add_measurements();
      measurement.set_subject(number);
      for (const double sample : noise_[2 * pair + (first + arm) % 2])
        measurement.add_samples(sample * cost);
    }
  }
}

void RecordedLab::LaunchByBatch(const v1::Run& run, analyzer::LabRecords& records) {
  v1::ReadLaunchesResponse stored;
  std::optional extra = v1::Stretch();
  extra->set_end_round(run.rounds());
  for (const auto& [id, subject] : records.subjects) {
    extra->add_batches()->set_number(id);
    *stored.add_subjects() = subject;
  }
  for (const size_t start = random_(); extra;) {
    for (const v1::Stretch::Batch& one : extra->batches()) {
      v1::StagePlan::Batch batch;
      batch.set_number(one.number());
      batch.add_listed(benchmarks[one.number() - 1]);
      batch.set_first_round(extra->first_round());
      batch.set_rounds(extra->end_round() - extra->first_round());
      batch.set_recheck(extra->recheck());
      Launch(run, batch, start, records.launches);
    }
    stored.mutable_launches()->Assign(records.launches.begin(), records.launches.end());
    extra = analyzer::NextExtraRounds(run, run.jobs(0), stored);
  }
}

void RecordedLab::LaunchPaced(const v1::Run& run, analyzer::LabRecords& records) {
  model::PacedSuite suite{.name = "s", .has_layouts = run.request().layouts()};
  for (const auto& [id, subject] : records.subjects) suite.listed.push_back(subject.benchmark());
  const size_t start = random_();
  const std::unique_ptr<model::Pacer> pacer = analyzer::NewPacer(run, {suite});
  for (const auto& [id, subject] : records.subjects) pacer->Add(subject);
  for (v1::StagePlan plan; !(plan = pacer->Next()).batches().empty();) {
    size_t told = records.launches.size();
    for (const v1::StagePlan::Batch& batch : plan.batches())
      Launch(run, batch, start, records.launches);
    for (; told < records.launches.size(); ++told) pacer->Add(records.launches[told]);
  }
}

std::pair<v1::Run, v1::Matrix> RecordedLab::Measure(const v1::RunRequest& request) {
  v1::Run run = RunOf(request, paced);
  for (int arm = 0; arm < 2; ++arm) {
    if (cost_(request.arms(arm).revision().id(), benchmarks.front(), 0)) continue;
    v1::StepFailure& failure = *run.mutable_jobs(0)->add_failures();
    failure.set_arm(arm);
    failure.set_message("the build failed");
    return {run, {}};
  }
  for (int arm = 0; programs && arm < 2; ++arm) {
    v1::Programs& built = *run.mutable_jobs(0)->add_programs();
    built.set_suite("s");
    built.set_arm(arm);
    built.set_digest(programs(request.arms(arm).revision().id()));
  }
  if (model::HasKnownPrograms(run, run.jobs(0))) return {run, {}};
  analyzer::LabRecords records{.runs = {run}};
  const std::vector<std::string> filters(request.filters().begin(), request.filters().end());
  for (uint32_t number = 1; number <= benchmarks.size(); ++number) {
    if (!text::PassesFilter(filters, benchmarks[number - 1])) continue;
    v1::Subject& subject = records.subjects[number];
    subject.set_id(number);
    subject.set_benchmark(benchmarks[number - 1]);
    subject.set_metric("time");
    subject.set_unit("ns");
    subject.set_direction(v1::DIRECTION_LOWER_IS_BETTER);
  }
  run.adaptive() && paced ? LaunchPaced(run, records) : LaunchByBatch(run, records);
  v1::Matrix heading;
  *heading.mutable_base() = request.arms(0);
  *heading.mutable_diff() = request.arms(1);
  *heading.mutable_options() =
      Must(analyzer::CompleteOptions(analyzer::OptionsOf(request.criteria())));
  heading.mutable_options()->set_distributions(true);
  return {run, analyzer::BuildMatrix(analyzer::CompareArms(records, {0, 1}, heading))};
}

absl::StatusOr<const analyzer::ExperimentResult*> RecordedLab::Run(v1::Experiment::Aim aim,
                                                                   const v1::RunRequest& request,
                                                                   int /*repeat*/) {
  if (experiments.size() >= most_experiments)
    return &outcomes_.emplace_back(
        analyzer::ExperimentResult{.problem = "the budget is spent", .over_budget = true});
  experiments.push_back(absl::StrCat(model::EnumText(aim), " ", request.arms(0).revision().id(),
                                     " ", request.arms(1).revision().id()));
  const auto [run, matrix] = Measure(request);
  return &outcomes_.emplace_back(analyzer::ExperimentResultOf(run, matrix));
}

absl::StatusOr<v1::Commits> RecordedLab::LineTo(const std::string& last,
                                                std::span<const std::string> known) {
  std::set<std::string> excluded;
  for (std::vector<std::string> left(known.begin(), known.end()); !left.empty();) {
    const std::string commit = left.back();
    left.pop_back();
    if (excluded.insert(commit).second)
      std::ranges::copy(parents[commit], std::back_inserter(left));
  }
  v1::Commits line;
  for (std::string commit = last; !excluded.contains(commit); commit = parents[commit].front()) {
    v1::Revision& revision = *line.add_commits();
    revision.set_id(commit);
    revision.mutable_parents()->Assign(parents[commit].begin(), parents[commit].end());
    if (documents.contains(commit)) line.add_documents(commit);
  }
  std::ranges::reverse(*line.mutable_commits());
  return line;
}

v1::RunRequest RecordedLab::Request() const {
  v1::RunRequest request;
  request.add_arms()->mutable_revision()->set_id("0");
  request.add_arms()->mutable_revision()->set_id(last_);
  request.mutable_criteria()->mutable_noise()->set_nanoseconds(0);
  return request;
}

v1::Conclusion RecordedLab::Investigate(v1::Investigation asked) {
  if (!asked.has_request()) *asked.mutable_request() = Request();
  asked.set_skip_evidence(true);
  v1::Conclusion conclusion;
  Must(analyzer::Investigate(asked, *this, conclusion));
  return conclusion;
}

void VerdictRates::Add(const v1::Cell& cell, double true_ratio) {
  ++trials;
  slower += cell.verdict() == v1::VERDICT_SLOWER ? 1 : 0;
  faster += cell.verdict() == v1::VERDICT_FASTER ? 1 : 0;
  covered += cell.ratio_low() <= true_ratio && true_ratio <= cell.ratio_high() ? 1 : 0;
  rounds += static_cast<int>(cell.base_count());
}

VerdictRates ReplayVerdicts(const std::vector<Recording>& noise, double slowdown, uint32_t rounds,
                            int trials, bool recheck) {
  VerdictRates rates;
  int launches = 0;
  for (int trial = 0; trial < trials; ++trial) {
    RecordedLab lab(
        noise[trial % noise.size()], trial,
        [&](const std::string& commit, const auto&...) { return commit == "0" ? 1 : slowdown; });
    v1::RunRequest request = lab.Request();
    request.set_rounds(rounds);
    request.set_recheck(recheck);
    rates.Add(lab.Measure(request).second.rows(0).cells(0), 1 / slowdown);
    launches += static_cast<int>(lab.launches);
  }
  rates.rounds = launches / 2;
  return rates;
}

BisectRates ReplayBisections(const std::vector<Recording>& noise, double slowdown, int trials) {
  constexpr int kCommits = 64;
  std::mt19937 random(1);
  BisectRates rates;
  for (int trial = 0; trial < trials; ++trial) {
    const int culprit = 1 + static_cast<int>(random() % kCommits);
    RecordedLab lab(
        noise[trial % noise.size()], trial,
        [&](const std::string& commit, const auto&...) {
          return std::stoi(commit) < culprit ? 1 : slowdown;
        },
        kCommits);
    bool right = false;
    bool wrong = false;
    const v1::Conclusion conclusion = lab.Investigate();
    for (const v1::Change& change : conclusion.changes()) {
      const bool is_it = slowdown != 1 && change.culprit().id() == absl::StrCat(culprit);
      right = right || is_it;
      wrong = wrong || (change.has_culprit() && !is_it);
    }
    rates.right += right && !wrong ? 1 : 0;
    rates.wrong += wrong ? 1 : 0;
    rates.ranges += !right && !wrong && !conclusion.changes().empty() ? 1 : 0;
    rates.experiments += static_cast<int>(lab.experiments.size());
    rates.launches += lab.launches;
  }
  return rates;
}

}  // namespace perflab::test
