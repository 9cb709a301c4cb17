#include "analyzer/pacing/job_pacer.h"

#include <algorithm>
#include <deque>
#include <set>

#include "analyzer/matrix/options.h"
#include "analyzer/pacing/forecast.h"
#include "analyzer/pacing/stopping_rule.h"
#include "analyzer/pacing/method_validity.h"
#include "config/settings.h"
#include "formats/core/result.h"
#include "model/round_schedule.h"
#include "model/measuring_method.h"
#include "common/protocol/time.h"
#include "model/display_text.h"

namespace perflab::analyzer {
namespace {

constexpr absl::Duration kUsualBudget = absl::Hours(1);
// A few benchmarks start first, so that there is soon a verdict to show.
constexpr size_t kFirstWave = 4;
constexpr size_t kLargestWave = 64;
constexpr size_t kLargestSlowWave = 1000;
constexpr size_t kStageBytes = size_t{1} << 20U;
constexpr int kMostChangesShown = 50;

struct Listed {
  const results::PacedSuite* suite = nullptr;
  std::string name;
  BenchmarkRounds rounds;
  std::optional<Need> need;  // Empty if it has had launches since.
  bool is_new = true;        // It has not been let in yet.
  bool had_look = false;
  bool was_planned = false;  // And has had no launch since.
  bool is_counted = false;   // In the tally.
};

bool IsWorse(const v1::SettledChange& one, const v1::SettledChange& other) {
  return std::pair(!one.slower(), one.ratio()) < std::pair(!other.slower(), other.ratio());
}

v1::SettledChange ChangeOf(const JudgedCell& judged) {
  const v1::Cell& cell = judged.cell;
  v1::SettledChange change;
  change.set_benchmark(judged.subject->benchmark());
  change.set_metric(judged.subject->metric());
  change.set_unit(judged.subject->unit());
  change.set_higher_is_better(judged.subject->direction() == v1::DIRECTION_HIGHER_IS_BETTER);
  change.set_arm(judged.arm);
  change.set_slower(cell.verdict() == v1::VERDICT_SLOWER);
  if (cell.has_ratio()) change.set_ratio(cell.ratio());
  if (cell.has_ratio_low() && !cell.exact()) {
    change.set_ratio_low(cell.ratio_low());
    change.set_ratio_high(cell.ratio_high());
  }
  return change;
}

void Count(std::vector<JudgedCell> cells, v1::Tally& tally) {
  const auto has = [&](v1::Verdict verdict) {
    return std::ranges::any_of(cells, [&](auto& one) { return one.cell.verdict() == verdict; });
  };
  const auto all_read = [&](v1::Verdict verdict, absl::string_view word) {
    return std::ranges::all_of(cells, [&](auto& one) {
      return one.cell.verdict() != verdict || results::VerdictTextFor(*one.subject, verdict) == word;
    });
  };
  tally.set_settled(tally.settled() + 1);
  if (has(v1::VERDICT_SLOWER)) {
    tally.set_slower(tally.slower() + 1);
    if (all_read(v1::VERDICT_SLOWER, "larger")) tally.set_larger(tally.larger() + 1);
  } else if (has(v1::VERDICT_FASTER)) {
    tally.set_faster(tally.faster() + 1);
    if (all_read(v1::VERDICT_FASTER, "smaller")) tally.set_smaller(tally.smaller() + 1);
  } else if (std::ranges::any_of(cells, [](auto& one) { return one.cell.inconclusive(); })) {
    tally.set_inconclusive(tally.inconclusive() + 1);
  }
  // Another metric is told only if it says what the time does not.
  std::ranges::stable_partition(cells,
                                [](auto& one) { return one.subject->metric() == formats::kTime; });
  std::set<std::tuple<std::string, uint32_t, v1::Verdict>> told;
  auto& changes = *tally.mutable_changes();
  for (const JudgedCell& one : cells) {
    const v1::Verdict verdict = one.cell.verdict();
    if ((verdict == v1::VERDICT_SLOWER || verdict == v1::VERDICT_FASTER) &&
        told.emplace(one.subject->benchmark(), one.arm, verdict).second)
      changes.Add(ChangeOf(one));
  }
  std::ranges::stable_sort(changes, IsWorse);
  while (changes.size() > kMostChangesShown) changes.RemoveLast();
}

class JobPacer final : public results::Pacer {
 public:
  JobPacer(const v1::Run& run, std::vector<results::PacedSuite> suites)
      // The controller has checked the criteria.
      : judging_{.options = *CompleteOptions(OptionsOf(run.request().criteria())),
                 .arms = static_cast<uint32_t>(run.request().arms_size()),
                 .recheck = run.request().recheck()},
        budget_(run.request().has_budget() ? results::FromProto(run.request().budget())
                                           : kUsualBudget),
        suites_(std::move(suites)) {
    for (const results::PacedSuite& suite : suites_) {
      for (const std::string& name : suite.listed)
        by_name_[{suite.name, name}] = &all_.emplace_back(Listed{&suite, name});
    }
    tally_.set_benchmarks(static_cast<uint32_t>(all_.size()));
  }

  void Add(const v1::Subject& subject) override {
    (judging_.subjects[subject.id()] = subject)
        .set_direction(config::DirectionOf(judging_.options.rules(), subject));
  }

  void Add(v1::Launch given) override {
    given.clear_facts();
    const v1::Launch& launch = launches_.emplace_back(std::move(given));
    last_batch_ = std::max(last_batch_, launch.batch());
    spent_[launch.recheck()] += absl::Nanoseconds(launch.wall_ns());
    if (launch.identical()) return SettleSuite(launch.suite());
    std::vector<std::pair<Listed*, BenchmarkRounds::Seen>> members;
    for (int at = 0; at < std::max(launch.listed_size(), 1); ++at) {
      const auto found =
          by_name_.find({launch.suite(), launch.listed().empty() ? "" : launch.listed(at)});
      if (found != by_name_.end()) members.push_back({found->second, {&launch}});
    }
    for (const v1::Measurement& measurement : launch.measurements()) {
      const std::string& benchmark = judging_.subjects.at(measurement.subject()).benchmark();
      const auto owner = std::ranges::find_if(members, [&](const auto& member) {
        return member.first->suite->produces(member.first->name, benchmark);
      });
      // With a `list` command, results need not bear the listed names.
      for (auto member = members.begin(); member != members.end(); ++member) {
        if (owner == members.end() || owner == member)
          member->second.measurements.push_back(&measurement);
      }
    }
    for (auto& [listed, seen] : members) {
      if (listed->is_counted) continue;
      listed->rounds.Add(std::move(seen));
      listed->need.reset();
      listed->was_planned = false;
      Admit(*listed);
    }
  }

  v1::StagePlan Next() override {
    UpdateNeeds();
    while (std::ranges::all_of(open_, &Listed::had_look) && AdmitWave()) UpdateNeeds();
    v1::StagePlan plan;
    size_t bytes = 0;
    for (const std::vector<Listed*>& batch : Batches()) {
      if (bytes >= kStageBytes) break;
      bytes += Plan(batch, kStageBytes - bytes, *plan.add_batches());
    }
    return plan;
  }

  results::PacerProgress Progress() const override {
    results::PacerProgress outlook{.tally = tally_};
    const absl::Duration spent = spent_[0] + spent_[1];
    absl::Duration left;
    absl::Duration starts;  // Which the last benchmark will have nobody to share with.
    double launches = 0;
    for (const Listed* listed : open_) {
      if (!listed->need) continue;
      left += listed->need->round_time * listed->need->expected_rounds;
      starts =
          std::max(starts, listed->suite->start * listed->need->expected_rounds * judging_.arms);
      launches += listed->need->expected_rounds * judging_.arms /
                  static_cast<double>(std::min(SizeOfBatch(*listed), open_.size()));
    }
    left = std::max(left, starts);
    // Those that have not started are taken to be like the others.
    const double waiting = static_cast<double>(all_.size() - admitted_) /
                           static_cast<double>(std::max<size_t>(admitted_, 1));
    left += (spent + left) * waiting;
    launches += (static_cast<double>(launches_.size()) + launches) * waiting;
    outlook.launches_left = static_cast<uint64_t>(std::ceil(launches));
    if (spent > absl::ZeroDuration()) outlook.share_done = absl::FDivDuration(spent, spent + left);
    return outlook;
  }

  v1::SuiteNoise NoiseOf(uint32_t suite) const override {
    const auto own = std::ranges::find(suites_, suite, &results::PacedSuite::index);
    std::map<std::string, v1::KnownNoise> known = own->known;
    for (const Listed& listed : all_) {
      if (listed.suite != &*own) continue;
      const Standing standing = StandingOf(listed);
      if (const auto noise = Forecast(standing).Noise()) known[listed.name] = *noise;
    }
    v1::SuiteNoise noise;
    for (const auto& [name, one] : known) *noise.add_benchmarks() = one;
    return noise;
  }

 private:
  Standing StandingOf(const Listed& listed) const {
    return {listed.rounds, judging_, *listed.suite, listed.name};
  }

  static size_t SizeOfBatch(const Listed& listed) {
    if (listed.rounds.needs_own_launches()) return 1;
    const v1::Method& method = listed.need->method;
    return method.check() ? listed.suite->batch : listed.suite->BatchSizeFor(results::LengthOf(method));
  }

  void Admit(Listed& listed) {
    if (!std::exchange(listed.is_new, false)) return;
    open_.push_back(&listed);
    ++admitted_;
  }

  void SettleSuite(const std::string& suite) {
    for (Listed& listed : all_) {
      if (listed.suite->name != suite) continue;
      Admit(listed);
      listed.need = Need();
    }
  }

  bool AdmitWave() {
    const size_t before = admitted_;
    const size_t wave = std::clamp(before, kFirstWave, kLargestWave);
    for (; next_new_ < all_.size(); ++next_new_) {
      Listed& listed = all_[next_new_];
      if (admitted_ - before >= (StartsSlowly(*listed.suite) ? kLargestSlowWave : wave)) break;
      Admit(listed);
    }
    return admitted_ > before;
  }

  // The first look always ends. After it, nothing is added that would pass the budget.
  void UpdateNeeds() {
    for (Listed* listed : open_) {
      // Its launches cannot be stored, and asking again would never end.
      if (listed->was_planned) listed->need = Need();
      if (!listed->need) listed->need = NeedOf(StandingOf(*listed));
    }
    OfferSharedLaunches();
    std::array<absl::Duration, 2> promised = spent_;
    for (Listed* listed : open_) {
      Need& need = *listed->need;
      listed->had_look = listed->had_look || need.had_look || need.recheck;
      absl::Duration& total = promised[need.recheck];
      if (need.had_look && total + need.round_time * need.rounds > budget_) need = Stopped(*listed);
      total += need.round_time * need.rounds;
      if (!need.is_settled()) continue;
      listed->is_counted = true;
      Count(CellsOf(StandingOf(*listed)), tally_);
    }
    std::erase_if(open_, std::mem_fn(&Listed::is_counted));
  }

  // Where a start costs more than measuring, one launch for all beats one for each method.
  void OfferSharedLaunches() {
    std::set<const results::PacedSuite*> sharing;
    for (const Listed* listed : open_) {
      if (listed->need->method.at_once() && StartsSlowly(*listed->suite))
        sharing.insert(listed->suite);
    }
    for (Listed* listed : open_) {
      const Need& need = *listed->need;
      if (!sharing.contains(listed->suite) || need.is_settled() || need.method.at_once()) continue;
      Standing standing = StandingOf(*listed);
      standing.may_join_shared = true;
      listed->need = NeedOf(standing);
    }
  }

  // A gate checks what is Slower so far, even if another metric is still open.
  Need Stopped(const Listed& listed) const {
    return listed.need->recheck ? Need() : NeedOf(StandingOf(listed), /*may_add_rounds=*/false);
  }

  // One that waits is kept from the others, whose launches can then show that they do not.
  std::vector<std::vector<Listed*>> Batches() const {
    std::map<std::tuple<uint32_t, std::string, bool, bool, uint32_t>, size_t> filling;
    std::vector<std::vector<Listed*>> batches;
    for (Listed* listed : open_) {
      if (SizeOfBatch(*listed) == 1) {
        batches.push_back({listed});
        continue;
      }
      const Need& need = *listed->need;
      const bool waits = listed->rounds.next_round() > 1 && !need.method.at_once() &&
                         ShowsWaiting(listed->rounds, judging_);
      const uint32_t layout =
          listed->suite->has_layouts ? listed->rounds.next_round() % results::kLayoutCount : 0;
      const auto [entry, is_new] = filling.try_emplace(
          {listed->suite->index, need.method.SerializeAsString(), need.recheck, waits, layout});
      if (is_new || batches[entry->second].size() == SizeOfBatch(*listed)) {
        entry->second = batches.size();
        batches.emplace_back();
      }
      batches[entry->second].push_back(listed);
    }
    return batches;
  }

  // Gives about how many bytes its steps will take. It gets one round even if that is too many.
  size_t Plan(const std::vector<Listed*>& members, size_t room, v1::StagePlan::Batch& batch) {
    const Listed& first = *members.front();
    batch.set_suite(first.suite->index);
    batch.set_number(first.name.empty() ? 0 : ++last_batch_);
    *batch.mutable_method() = first.need->method;
    batch.set_recheck(first.need->recheck);
    size_t rounds = first.need->rounds;
    size_t step_bytes = first.suite->step_bytes;
    for (Listed* listed : members) {
      if (!listed->name.empty()) batch.add_listed(listed->name);
      batch.set_first_round(std::max(batch.first_round(), listed->rounds.next_round()));
      rounds = std::min<size_t>(rounds, listed->need->rounds);
      step_bytes += 6 * listed->name.size();
      listed->was_planned = true;
    }
    const size_t round_bytes = std::max<size_t>(step_bytes, 1) * judging_.arms;
    batch.set_rounds(static_cast<uint32_t>(std::clamp<size_t>(room / round_bytes, 1, rounds)));
    return batch.rounds() * round_bytes;
  }

  Judging judging_;
  const absl::Duration budget_;
  const std::vector<results::PacedSuite> suites_;
  std::deque<v1::Launch> launches_;
  std::deque<Listed> all_;
  std::map<std::pair<std::string, std::string>, Listed*> by_name_;
  std::vector<Listed*> open_;
  size_t admitted_ = 0;
  size_t next_new_ = 0;
  uint32_t last_batch_ = 0;
  std::array<absl::Duration, 2> spent_;  // On the first rounds, and on rechecks.
  v1::Tally tally_;
};

}  // namespace

std::unique_ptr<results::Pacer> NewPacer(const v1::Run& run,
                                         std::vector<results::PacedSuite> suites) {
  return std::make_unique<JobPacer>(run, std::move(suites));
}

}  // namespace perflab::analyzer
