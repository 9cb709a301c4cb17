#include "analyzer/tracker/detector.h"

#include <algorithm>

#include "absl/strings/str_split.h"
#include "absl/time/clock.h"
#include "common/protocol/time.h"
#include "common/rpc/secrets.h"
#include "google/protobuf/util/message_differencer.h"

namespace perflab::analyzer {
namespace {

constexpr absl::Duration kLongestBetweenPasses = absl::Minutes(30);

std::set<std::string> BranchesOf(const v1::Tracked& tracked, const v1::SeriesList& list) {
  std::set<std::string> names(list.branches().begin(), list.branches().end());
  for (const v1::Branch& branch : tracked.branches()) {
    names.insert(branch.name());
    if (branch.main()) names.erase(branch.name());
  }
  names.insert("");
  return names;
}

std::set<std::string> RevisionsOf(const v1::Backlog& backlog) {
  std::set<std::string> revisions;
  for (const v1::PointChange& change : backlog.changes()) revisions.insert(change.revision());
  return revisions;
}

// A digest of the settings that steps depend on, and one of each mute, with spaces between them.
std::string RuleDigests(const v1::Tracked& tracked) {
  constexpr size_t kDigestLength = 12;
  const v1::Settings& settings = tracked.config().settings();
  v1::Settings judging;
  *judging.mutable_metrics() = settings.metrics();
  *judging.mutable_renames() = settings.renames();
  for (const v1::Rule& rule : settings.rules()) {
    v1::Rule& own = *judging.add_rules() = rule;
    own.clear_owners();
    own.clear_labels();
  }
  std::string digests = rpc::Digest(judging.SerializeAsString()).substr(0, kDigestLength);
  for (const v1::Mute& mute : tracked.mutes())
    digests +=
        " " + rpc::Digest(mute.benchmarks() + "\n" + mute.machines()).substr(0, kDigestLength);
  return digests;
}

// True if the new rules may show steps that the earlier ones hid.
// A new mute only withdraws alerts, which takes no history.
bool MayShowMoreSteps(const std::string& earlier_rules, const std::string& rules) {
  const std::set<std::string> earlier = absl::StrSplit(earlier_rules, ' ', absl::SkipEmpty());
  const std::set<std::string> now = absl::StrSplit(rules, ' ');
  return !std::ranges::includes(now, earlier);
}

}  // namespace

absl::StatusOr<Silences> Detector::Run() {
  while (true) {
    ASSIGN_OR_RETURN(const v1::Backlog backlog, controller_.Backlog(project_));
    // Another analyzer has led meanwhile, or this is a new project of the same name.
    if (mark_.empty() || backlog.progress().mark() != mark_) {
      branches_.clear();
      ASSIGN_OR_RETURN(mark_, rpc::NewToken());
      v1::Backlog takeover;
      *takeover.mutable_progress() = backlog.progress();
      takeover.mutable_progress()->set_mark(mark_);
      RETURN_IF_ERROR(controller_.FinishBacklog(project_, takeover));
    }
    absl::StatusOr<Silences> silences = RunOn(backlog);
    if (!silences.ok() || !backlog.more()) return silences;
  }
}

absl::StatusOr<SeriesReader> Detector::Refresh(const std::string& name, const v1::Tracked& tracked,
                                               const v1::SeriesList& list,
                                               const v1::Backlog& backlog) {
  if (!branches_.contains(name))
    branches_.emplace(
        name,
        Branch{history_reader_.NewWindows(project_, name), {}, {controller_, project_, name}});
  ASSIGN_OR_RETURN(SeriesReader reader,
                   SeriesReader::Open(controller_, list, tracked.config(), name));
  BranchWindows& windows = *branches_.at(name).windows;
  const std::unique_lock lock(windows.mutex);
  windows.mark.clear();
  RETURN_IF_ERROR(reader.Update(RevisionsOf(backlog), kWindowPoints, windows.results));
  windows.mark = mark_;
  return reader;
}

absl::StatusOr<Silences> Detector::RunOn(v1::Backlog backlog) {
  ASSIGN_OR_RETURN(const v1::Tracked tracked, controller_.Tracked(project_));
  ASSIGN_OR_RETURN(const v1::SeriesList list, controller_.ListSeries(project_));
  std::map<std::string, SeriesReader> readers;
  for (const std::string& name : BranchesOf(tracked, list)) {
    ASSIGN_OR_RETURN(SeriesReader reader, Refresh(name, tracked, list, backlog));
    readers.emplace(name, std::move(reader));
  }
  std::erase_if(branches_, [&](const auto& one) { return !readers.contains(one.first); });

  // The windows may hold a whole history that has arrived since, whose old steps must come first.
  ASSIGN_OR_RETURN(const v1::Backlog since, controller_.Backlog(project_));
  const v1::DetectionProgress earlier = backlog.progress();
  v1::DetectionProgress& progress = *backlog.mutable_progress();
  progress.set_settings(RuleDigests(tracked));
  const NewSinceLastPass arrivals{RevisionsOf(since),
                                  MayShowMoreSteps(earlier.settings(), progress.settings())};

  Silences silences = SilentWatches(tracked, absl::Now());
  for (const auto& [name, reader] : readers) {
    Branch& branch = branches_.at(name);
    const BranchHistory& windows = branch.windows->results;
    const BranchDetection pass{
        reader,
        windows,
        branch.change_cache,
        tracked,
        branch.alerts,
        {.branch = name,
         .main = name.empty() ? nullptr : &readers.at("").timeline(),
         .now = absl::Now(),
         .investigates = !tracked.config().settings().skip_investigations()}};
    const auto seen = earlier.branches().find(name);
    ASSIGN_OR_RETURN(
        (*progress.mutable_branches())[name],
        pass.Run(arrivals, seen == earlier.branches().end() ? nullptr : &seen->second));
    std::ranges::move(SilentSeries(windows, name, tracked, absl::Now()),
                      std::back_inserter(silences));
  }
  progress.set_mark(mark_);
  if (!backlog.changes().empty() ||
      !google::protobuf::util::MessageDifferencer::Equals(progress, earlier))
    RETURN_IF_ERROR(controller_.FinishBacklog(project_, backlog));

  next_due_ = absl::Now() + std::min(kLongestBetweenPasses, AllowedSilenceOf(tracked));
  for (const v1::Mute& mute : tracked.mutes()) {
    if (mute.has_until()) next_due_ = std::min(next_due_, protocol::FromProto(mute.until()));
  }
  return silences;
}

}  // namespace perflab::analyzer
