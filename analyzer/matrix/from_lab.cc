#include "analyzer/matrix/from_lab.h"

#include <algorithm>
#include <set>

#include "absl/strings/str_cat.h"
#include "config/machine_selector.h"
#include "config/settings.h"
#include "model/display_text.h"
#include "model/run_queries.h"

namespace perflab::analyzer {
namespace {

class ComparisonBuilder {
 public:
  ComparisonBuilder(const LabRecords& records, v1::Matrix heading)
      : records_(records), heading_(std::move(heading)) {
    const auto round_of = [](const v1::Launch& launch) {
      return std::tuple(launch.job_id(), launch.attempt(), launch.suite(), launch.batch(),
                        launch.round());
    };
    std::map<decltype(round_of({})), uint32_t> last_repeats;
    for (const v1::Launch& launch : records.launches) {
      if (launch.repeat() > 0)
        last_repeats[round_of(launch)] = std::max(last_repeats[round_of(launch)], launch.repeat());
    }
    for (const v1::Launch& launch : records.launches) {
      // A disturbed round is kept in the store, but its repeat replaces it. A failure stands.
      const auto last = last_repeats.find(round_of(launch));
      if (last == last_repeats.end() || last->second == launch.repeat() ||
          !launch.failure().empty())
        by_job_[launch.job_id()].push_back(&launch);
    }
  }

  const v1::Arm& Side(size_t side) const {
    return side == kBase ? heading_.base() : heading_.diff();
  }

  bool IsSide(size_t side, const std::string& revision, const std::string& configuration) const {
    return revision == Side(side).revision().id() &&
           (Side(side).configuration().empty() || configuration == Side(side).configuration());
  }

  // The arms with which a job measured both sides, if it did.
  std::optional<BySide<uint32_t>> ArmsOf(const v1::Run& run, const v1::Job& job) const {
    const auto& arms = run.request().arms();
    const auto configuration = [&](int arm) { return model::ConfigurationOf(run, job, arm); };
    for (int base = 0; base < arms.size(); ++base) {
      for (int diff = 0; diff < arms.size(); ++diff) {
        if (base != diff && IsSide(kBase, arms[base].revision().id(), configuration(base)) &&
            IsSide(kDiff, arms[diff].revision().id(), configuration(diff)) &&
            (!Side(kBase).configuration().empty() || configuration(base) == configuration(diff))) {
          return BySide<uint32_t>{static_cast<uint32_t>(base), static_cast<uint32_t>(diff)};
        }
      }
    }
    return std::nullopt;
  }

  void AddJob(const v1::Run& run, const v1::Job& job, BySide<uint32_t> arms) {
    LaunchSet launch_set{.job = job, .adaptive = run.adaptive()};
    for (const v1::Launch* launch : by_job_[job.id()]) {
      // An earlier attempt may have run on another machine of the pool.
      if (launch->machine() != job.machine()) continue;
      // A third arm's failure ends the whole batch, so it concerns these two as well.
      const bool failed = !launch->failure().empty();
      if (launch->arm() == arms[kBase] && arms[kBase] != arms[kDiff]) {
        launch_set.launches[kBase].push_back(launch);
      } else if (launch->arm() == arms[kDiff] || failed) {
        launch_set.launches[kDiff].push_back(launch);
      }
    }
    by_job_.erase(job.id());
    PlatformOf(job.machine(), model::ConfigurationOf(run, job, arms[kBase]), job.facts())
        .paired.push_back(std::move(launch_set));
    for (const v1::Suite& suite : run.request().config().suites()) suites_.insert(suite.name());
  }

  // Takes the launches that no job has taken.
  void AddUnpaired() {
    std::vector<const v1::Launch*> newest_first;
    for (const auto& [job, launches] : by_job_)
      std::ranges::copy(launches, std::back_inserter(newest_first));
    std::ranges::sort(newest_first, std::greater<>(), &v1::Launch::id);
    for (const v1::Launch* launch : newest_first) {
      for (const size_t side : {kBase, kDiff}) {
        if (!IsSide(side, launch->revision(), launch->configuration())) continue;
        PlatformOf(launch->machine(), launch->configuration(), launch->facts())
            .unpaired.launches[side]
            .push_back(launch);
      }
    }
  }

  Comparison Finish() {
    Comparison comparison{.heading = heading_,
                          .subjects = records_.subjects,
                          .suites = {suites_.begin(), suites_.end()}};
    const config::MachineSelector selector =
        *config::MachineSelector::Parse(heading_.options().selector());
    for (auto& [key, results] : platforms_) {
      const auto known = std::ranges::find(records_.machines, key.first, &v1::Machine::name);
      v1::Machine machine = known == records_.machines.end() ? v1::Machine() : *known;
      *machine.mutable_facts() = results.platform.facts();
      if (selector.Matches(machine)) comparison.platforms.push_back(std::move(results));
    }
    return comparison;
  }

 private:
  // The first facts offered stand, so callers go from new to old.
  PlatformResults& PlatformOf(const std::string& machine, std::string configuration,
                              const v1::Facts& facts) {
    const std::string& base = Side(kBase).configuration();
    const std::string& diff = Side(kDiff).configuration();
    if (heading_.has_base() && base != diff) configuration = absl::StrCat(base, " vs ", diff);
    const auto [entry, is_new] = platforms_.try_emplace({machine, configuration});
    if (is_new) {
      entry->second.platform.set_machine(machine);
      entry->second.platform.set_configuration(configuration);
      *entry->second.platform.mutable_facts() = facts;
    }
    return entry->second;
  }

  const LabRecords& records_;
  v1::Matrix heading_;
  std::map<uint64_t, std::vector<const v1::Launch*>> by_job_;
  std::map<std::pair<std::string, std::string>, PlatformResults> platforms_;
  std::set<std::string> suites_;
};

}  // namespace

v1::Matrix MatrixHeadingOf(const v1::Run& run, BySide<uint32_t> arms,
                           const v1::MatrixOptions& options) {
  v1::Matrix heading;
  *heading.mutable_options() = options;
  config::AddDirections(run.request().criteria().rules(),
                        *heading.mutable_options()->mutable_rules());
  heading.set_project(run.request().config().project());
  heading.set_run_id(run.id());
  if (arms[kBase] != arms[kDiff])
    *heading.mutable_base() = run.request().arms(static_cast<int>(arms[kBase]));
  *heading.mutable_diff() = run.request().arms(static_cast<int>(arms[kDiff]));
  if (!model::HasEnded(run.state()) || run.state() == v1::STATE_CANCELLED) {
    heading.add_notes(absl::StrCat("Run ", run.id(), " is ", model::EnumText(run.state()),
                                   ", so these are only some of its rounds."));
  }
  return heading;
}

Comparison CompareArms(const LabRecords& records, BySide<uint32_t> arms, v1::Matrix heading) {
  ComparisonBuilder builder(records, std::move(heading));
  const v1::Run& run = records.runs.front();
  for (const v1::Job& job : run.jobs()) builder.AddJob(run, job, arms);
  return builder.Finish();
}

Comparison CompareStored(const LabRecords& records, v1::Matrix heading) {
  ComparisonBuilder builder(records, std::move(heading));
  for (const v1::Run& run : records.runs) {
    for (const v1::Job& job : run.jobs()) {
      if (const auto arms = builder.ArmsOf(run, job)) builder.AddJob(run, job, *arms);
    }
  }
  builder.AddUnpaired();
  return builder.Finish();
}

}  // namespace perflab::analyzer
