#include "analyzer/pacing/job_pacer.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <deque>
#include <map>
#include <set>

#include "analyzer/matrix/options.h"
#include "analyzer/pacing/forecast.h"
#include "analyzer/pacing/method_validity.h"
#include "analyzer/pacing/stopping_rule.h"
#include "analyzer/pacing/tally.h"
#include "config/settings.h"
#include "model/measuring_method.h"
#include "model/round_schedule.h"

namespace perflab::analyzer {
namespace {

// A few benchmarks start first, so that there is soon a verdict to show.
constexpr size_t kFirstWave = 4;
constexpr size_t kLargestWave = 64;
constexpr size_t kLargestSlowWave = 1000;
constexpr size_t kStageBytes = size_t{1} << 20U;
// About what each byte of a benchmark's name adds to a step.
constexpr size_t kStepBytesPerNameByte = 6;

struct ListedBenchmark {
  const model::PacedSuite* suite = nullptr;
  std::string name;
  BenchmarkRounds rounds;
  std::optional<NextRounds> next;  // Empty if it has had launches since.
  bool is_new = true;              // It has not been admitted yet.
  bool has_verdicts = false;
  bool was_planned = false;  // And has had no launch since.
  bool is_counted = false;   // In the tally.
};

// A benchmark's part of one launch.
struct LaunchMember {
  ListedBenchmark* listed = nullptr;
  BenchmarkLaunch part;
};

// Benchmarks may share a batch only if they agree in all of this.
struct BatchKind {
  auto operator<=>(const BatchKind&) const = default;

  uint32_t suite = 0;
  std::string method;  // Serialised.
  bool recheck = false;
  bool waits = false;
  uint32_t layout = 0;
};

class JobPacer final : public model::Pacer {
 public:
  JobPacer(const v1::Run& run, std::vector<model::PacedSuite> suites)
      // The controller has checked the criteria.
      : criteria_{.options = *CompleteOptions(OptionsOf(run.request().criteria())),
                  .arms = static_cast<uint32_t>(run.request().arms_size()),
                  .recheck = run.request().recheck()},
        budget_(BudgetOf(run.request())),
        suites_(std::move(suites)) {
    for (const model::PacedSuite& suite : suites_) {
      for (const std::string& name : suite.listed)
        by_name_[{suite.name, name}] = &all_.emplace_back(ListedBenchmark{&suite, name});
    }
    tally_.set_benchmarks(static_cast<uint32_t>(all_.size()));
  }

  void Add(const v1::Subject& subject) override {
    v1::Subject& stored = criteria_.subjects[subject.id()];
    stored = subject;
    stored.set_direction(config::DirectionOf(criteria_.options.rules(), subject));
  }

  void Add(v1::Launch given) override {
    given.clear_facts();
    const v1::Launch& launch = launches_.emplace_back(std::move(given));
    last_batch_ = std::max(last_batch_, launch.batch());
    spent_[launch.recheck()] += absl::Nanoseconds(launch.wall_ns());
    if (launch.identical()) return SettleSuite(launch.suite());
    for (auto& [listed, part] : SplitAmongMembers(launch)) {
      if (listed->is_counted) continue;
      listed->rounds.Add(std::move(part));
      listed->next.reset();
      listed->was_planned = false;
      Admit(*listed);
    }
  }

  v1::StagePlan Next() override {
    UpdateNextRounds();
    while (std::ranges::all_of(open_, &ListedBenchmark::has_verdicts) && AdmitWave())
      UpdateNextRounds();
    v1::StagePlan plan;
    size_t bytes = 0;
    for (const std::vector<ListedBenchmark*>& batch : Batches()) {
      if (bytes >= kStageBytes) break;
      bytes += Plan(batch, kStageBytes - bytes, *plan.add_batches());
    }
    return plan;
  }

  model::PacerProgress Progress() const override {
    model::PacerProgress progress{.tally = tally_};
    const absl::Duration spent = spent_[0] + spent_[1];
    absl::Duration left;
    absl::Duration starts;  // Which the last benchmark will have nobody to share with.
    double launches = 0;
    for (const ListedBenchmark* listed : open_) {
      if (!listed->next) continue;
      left += listed->next->round_time * listed->next->expected_rounds;
      starts =
          std::max(starts, listed->suite->start * listed->next->expected_rounds * criteria_.arms);
      launches += listed->next->expected_rounds * criteria_.arms /
                  static_cast<double>(std::min(SizeOfBatch(*listed), open_.size()));
    }
    left = std::max(left, starts);
    // Those that have not started are taken to be like the others.
    const double waiting = static_cast<double>(all_.size() - admitted_) /
                           static_cast<double>(std::max<size_t>(admitted_, 1));
    left += (spent + left) * waiting;
    launches += (static_cast<double>(launches_.size()) + launches) * waiting;
    progress.launches_left = static_cast<uint64_t>(std::ceil(launches));
    if (spent > absl::ZeroDuration()) progress.share_done = absl::FDivDuration(spent, spent + left);
    return progress;
  }

  v1::SuiteNoise NoiseOf(uint32_t suite) const override {
    const auto own = std::ranges::find(suites_, suite, &model::PacedSuite::index);
    std::map<std::string, v1::KnownNoise> known = own->known;
    for (const ListedBenchmark& listed : all_) {
      if (listed.suite != &*own) continue;
      const PacedBenchmark benchmark = PacedBenchmarkOf(listed);
      if (const auto noise = Forecast(benchmark).Noise()) known[listed.name] = *noise;
    }
    v1::SuiteNoise noise;
    for (const auto& [name, one] : known) *noise.add_benchmarks() = one;
    return noise;
  }

 private:
  PacedBenchmark PacedBenchmarkOf(const ListedBenchmark& listed) const {
    return {listed.rounds, criteria_, *listed.suite, listed.name};
  }

  std::vector<LaunchMember> SplitAmongMembers(const v1::Launch& launch) const {
    std::vector<LaunchMember> members;
    for (int at = 0; at < std::max(launch.listed_size(), 1); ++at) {
      const auto found =
          by_name_.find({launch.suite(), launch.listed().empty() ? "" : launch.listed(at)});
      if (found != by_name_.end()) members.push_back({found->second, {&launch}});
    }
    for (const v1::Measurement& measurement : launch.measurements()) {
      const std::string& benchmark = criteria_.subjects.at(measurement.subject()).benchmark();
      const auto owner = std::ranges::find_if(members, [&](const LaunchMember& member) {
        return member.listed->suite->produces(member.listed->name, benchmark);
      });
      if (owner != members.end()) {
        owner->part.measurements.push_back(&measurement);
        continue;
      }
      // With a `list` command, results need not bear the listed names.
      for (LaunchMember& member : members) member.part.measurements.push_back(&measurement);
    }
    return members;
  }

  static size_t SizeOfBatch(const ListedBenchmark& listed) {
    if (listed.rounds.needs_own_launches()) return 1;
    const v1::Method& method = listed.next->method;
    return method.check() ? listed.suite->batch
                          : listed.suite->BatchSizeFor(model::LengthOf(method));
  }

  void Admit(ListedBenchmark& listed) {
    if (!std::exchange(listed.is_new, false)) return;
    open_.push_back(&listed);
    ++admitted_;
  }

  void SettleSuite(const std::string& suite) {
    for (ListedBenchmark& listed : all_) {
      if (listed.suite->name != suite) continue;
      Admit(listed);
      listed.next = NextRounds();
    }
  }

  bool AdmitWave() {
    const size_t before = admitted_;
    const size_t wave = std::clamp(before, kFirstWave, kLargestWave);
    for (; next_new_ < all_.size(); ++next_new_) {
      ListedBenchmark& listed = all_[next_new_];
      if (admitted_ - before >= (StartsSlowly(*listed.suite) ? kLargestSlowWave : wave)) break;
      Admit(listed);
    }
    return admitted_ > before;
  }

  // Every benchmark reaches its first decision point. After it, none may exceed the budget.
  void UpdateNextRounds() {
    for (ListedBenchmark* listed : open_) {
      // Its launches cannot be stored, and asking again would never end.
      if (listed->was_planned) listed->next = NextRounds();
      if (!listed->next) listed->next = DecideNextRounds(PacedBenchmarkOf(*listed));
    }
    OfferSharedLaunches();
    std::array<absl::Duration, 2> planned_time = spent_;
    for (ListedBenchmark* listed : open_) {
      NextRounds& next = *listed->next;
      listed->has_verdicts = listed->has_verdicts || next.has_verdicts || next.recheck;
      absl::Duration& total = planned_time[next.recheck];
      if (next.has_verdicts && total + next.round_time * next.rounds > budget_)
        next = Stopped(*listed);
      total += next.round_time * next.rounds;
      if (!next.is_settled()) continue;
      listed->is_counted = true;
      AddToTally(CellsOf(PacedBenchmarkOf(*listed)), tally_);
    }
    std::erase_if(open_, std::mem_fn(&ListedBenchmark::is_counted));
  }

  // Where a start costs more than measuring, one launch for all beats one for each method.
  void OfferSharedLaunches() {
    std::set<const model::PacedSuite*> sharing;
    for (const ListedBenchmark* listed : open_) {
      if (listed->next->method.at_once() && StartsSlowly(*listed->suite))
        sharing.insert(listed->suite);
    }
    for (ListedBenchmark* listed : open_) {
      const NextRounds& next = *listed->next;
      if (!sharing.contains(listed->suite) || next.is_settled() || next.method.at_once()) continue;
      PacedBenchmark benchmark = PacedBenchmarkOf(*listed);
      benchmark.may_join_shared = true;
      listed->next = DecideNextRounds(benchmark);
    }
  }

  // A gate checks what is Slower so far, even if another metric is still open.
  NextRounds Stopped(const ListedBenchmark& listed) const {
    if (listed.next->recheck) return {};
    return DecideNextRounds(PacedBenchmarkOf(listed), /*may_add_rounds=*/false);
  }

  // A benchmark that waits is kept from the others, whose launches can then show that they do not.
  std::vector<std::vector<ListedBenchmark*>> Batches() const {
    std::map<BatchKind, size_t> filling;  // The index of each kind's last batch.
    std::vector<std::vector<ListedBenchmark*>> batches;
    for (ListedBenchmark* listed : open_) {
      if (SizeOfBatch(*listed) == 1) {
        batches.push_back({listed});
        continue;
      }
      const NextRounds& next = *listed->next;
      const bool waits = listed->rounds.next_round() > 1 && !next.method.at_once() &&
                         ShowsWaiting(listed->rounds, criteria_);
      const uint32_t layout =
          listed->suite->has_layouts ? listed->rounds.next_round() % model::kLayoutCount : 0;
      const auto [entry, is_new] = filling.try_emplace(
          {listed->suite->index, next.method.SerializeAsString(), next.recheck, waits, layout});
      if (is_new || batches[entry->second].size() == SizeOfBatch(*listed)) {
        entry->second = batches.size();
        batches.emplace_back();
      }
      batches[entry->second].push_back(listed);
    }
    return batches;
  }

  // Gives about how many bytes its steps will take. It gets one round even if that is too many.
  size_t Plan(const std::vector<ListedBenchmark*>& members, size_t room,
              v1::StagePlan::Batch& batch) {
    const ListedBenchmark& first = *members.front();
    batch.set_suite(first.suite->index);
    batch.set_number(first.name.empty() ? 0 : ++last_batch_);
    *batch.mutable_method() = first.next->method;
    batch.set_recheck(first.next->recheck);
    size_t rounds = first.next->rounds;
    size_t step_bytes = first.suite->step_bytes;
    for (ListedBenchmark* listed : members) {
      if (!listed->name.empty()) batch.add_listed(listed->name);
      batch.set_first_round(std::max(batch.first_round(), listed->rounds.next_round()));
      rounds = std::min<size_t>(rounds, listed->next->rounds);
      step_bytes += kStepBytesPerNameByte * listed->name.size();
      listed->was_planned = true;
    }
    const size_t round_bytes = std::max<size_t>(step_bytes, 1) * criteria_.arms;
    batch.set_rounds(static_cast<uint32_t>(std::clamp<size_t>(room / round_bytes, 1, rounds)));
    return batch.rounds() * round_bytes;
  }

  JobCriteria criteria_;
  const absl::Duration budget_;
  const std::vector<model::PacedSuite> suites_;
  std::deque<v1::Launch> launches_;
  std::deque<ListedBenchmark> all_;
  std::map<std::pair<std::string, std::string>, ListedBenchmark*> by_name_;
  std::vector<ListedBenchmark*> open_;
  size_t admitted_ = 0;
  size_t next_new_ = 0;
  uint32_t last_batch_ = 0;
  std::array<absl::Duration, 2> spent_;  // On the first rounds, and on rechecks.
  v1::Tally tally_;
};

}  // namespace

std::unique_ptr<model::Pacer> NewPacer(const v1::Run& run, std::vector<model::PacedSuite> suites) {
  return std::make_unique<JobPacer>(run, std::move(suites));
}

}  // namespace perflab::analyzer
