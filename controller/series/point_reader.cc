#include "controller/series/point_reader.h"

#include <algorithm>
#include <map>
#include <set>

#include "controller/series/series_layout.h"
#include "controller/store/records.h"
#include "google/protobuf/io/coded_stream.h"
#include "model/points.h"

namespace perflab::controller {
namespace {

constexpr int kPointsInPart = 40'000;

// How many more points are wanted of each of one platform's series.
class PointQuota {
 public:
  void Allow(uint32_t subject, uint32_t points) {
    left_.resize(std::max<size_t>(left_.size(), subject + 1));
    last_taken_.resize(left_.size());
    if (left_[subject] == 0) ++open_[subject / kSubjectsInBlock];
    left_[subject] = points;
  }

  // False if no more of this series is wanted.
  bool Take(uint32_t subject) {
    if (subject >= left_.size() || left_[subject] == 0) return false;
    last_taken_[subject] = revisions_;
    if (--left_[subject] == 0) Close(subject);
    return true;
  }

  // Gives up on series that have had no point for `longest_gap` revisions. Otherwise one with few
  // points would have its block read through the whole history.
  void EndRevision(uint32_t longest_gap) {
    constexpr uint32_t kRevisionsBetweenChecks = 20;
    if (++revisions_ % kRevisionsBetweenChecks != 0 || longest_gap == 0) return;
    for (uint32_t subject = 0; subject < left_.size(); ++subject) {
      if (left_[subject] == 0 || revisions_ - last_taken_[subject] < longest_gap) continue;
      left_[subject] = 0;
      Close(subject);
    }
  }

  // By block, how many of its series are still wanted.
  const std::map<uint32_t, uint32_t>& open() const { return open_; }

 private:
  void Close(uint32_t subject) {
    if (--open_[subject / kSubjectsInBlock] == 0) open_.erase(subject / kSubjectsInBlock);
  }

  uint32_t revisions_ = 0;
  std::vector<uint32_t> left_;        // By subject.
  std::vector<uint32_t> last_taken_;  // Likewise, as a count of revisions.
  std::map<uint32_t, uint32_t> open_;
};

// One set from the sets of several jobs and imports, as if one had made all their launches.
v1::PointSet PoolSets(std::vector<v1::PointSet*> sets) {
  std::ranges::sort(sets, {}, &v1::PointSet::launch);
  v1::PointSet whole = *sets.back();
  auto& digests = *whole.mutable_circumstances();
  model::MediansBySubject pools;
  for (const v1::PointSet* set : sets) {
    for (auto& [subject, pool] : model::FromPoints(set->points())) {
      const uint64_t digest = set->circumstances(static_cast<int>(pool.circumstances));
      pool.circumstances = std::ranges::find(digests, digest) - digests.begin();
      if (std::cmp_equal(pool.circumstances, digests.size())) digests.Add(digest);
      model::PoolWithEarlier(subject, std::move(pool), pools);
    }
  }
  *whole.mutable_points() = model::ToPoints(pools);
  return whole;
}

// One ReadPoints call.
class PointReader {
 public:
  using Send = std::function<absl::Status(const v1::ReadPointsResponse&)>;

  PointReader(const Store& store, const v1::ReadPointsRequest& request, const Send& send)
      : store_(store), request_(request), project_(request.project()), send_(send) {}

  absl::Status Run() {
    RETURN_IF_ERROR(SetQuotas());
    for (const std::string& revision : request_.revisions()) {
      std::erase_if(quotas_, [](const auto& one) { return one.second.open().empty(); });
      if (quotas_.empty()) break;
      ASSIGN_OR_RETURN(auto sets, SetsAt(revision));
      RETURN_IF_ERROR(LoadPoints(revision, sets));
      std::map<PointQuota*, std::vector<v1::PointSet*>> by_platform;
      for (auto& [source, set] : sets) by_platform[QuotaOf(set)].push_back(&set);
      // In the order of the keys, so that every reading numbers the series alike.
      for (auto& [source, set] : sets) {
        const std::vector<v1::PointSet*>& own = by_platform[QuotaOf(set)];
        if (own.front() != &set) continue;
        RETURN_IF_ERROR(own.size() == 1 ? Add(revision, set) : Add(revision, PoolSets(own)));
      }
    }
    return Flush();
  }

 private:
  using Sets = std::map<std::string, v1::PointSet, std::less<>>;  // By source.

  absl::Status SetQuotas() {
    const std::set<uint64_t> machines(request_.machine_ids().begin(), request_.machine_ids().end());
    const uint32_t most = request_.most() == 0 ? UINT32_MAX : request_.most();
    ASSIGN_OR_RETURN(const auto platforms,
                     store_.All<v1::PlatformSeries>(Key(Table::kPlatformSeries, project_)));
    for (const v1::PlatformSeries& platform : platforms) {
      if (!machines.empty() && !machines.contains(platform.machine_id())) continue;
      PointQuota& quota = quotas_[{platform.machine_id(), platform.configuration()}];
      const auto allow = [&](uint32_t subject) {
        if (model::HasSubject(platform, subject)) quota.Allow(subject, most);
      };
      std::ranges::for_each(request_.subjects(), allow);
      if (!request_.subjects().empty()) continue;
      for (uint32_t id = 0; id < model::SubjectIdLimit(platform); ++id) allow(id);
    }
    return absl::OkStatus();
  }

  PointQuota* QuotaOf(const v1::PointSet& set) {
    const auto found = quotas_.find({set.machine_id(), set.configuration()});
    return found == quotas_.end() ? nullptr : &found->second;
  }

  absl::StatusOr<Sets> SetsAt(const std::string& revision) {
    Sets sets;
    RETURN_IF_ERROR(store_.Scan<v1::PointSet>(
        Key(Table::kPointSet, project_, revision), "",
        [&](absl::string_view source, v1::PointSet set) -> absl::StatusOr<bool> {
          if (QuotaOf(set) == nullptr) return true;
          ASSIGN_OR_RETURN(const bool under_way, IsUnderWay(store_, set.job_id()));
          if (!under_way) sets.emplace(source, std::move(set));
          return true;
        }));
    return sets;
  }

  absl::Status LoadPoints(const std::string& revision, Sets& sets) {
    std::set<uint32_t> blocks;
    for (const auto& [source, set] : sets) {
      for (const auto& [block, series] : QuotaOf(set)->open()) blocks.insert(blocks.end(), block);
    }
    for (const uint32_t block : blocks) {
      const std::string prefix = Key(Table::kPoints, project_, block, revision);
      RETURN_IF_ERROR(store_.ScanBytes(
          prefix, "", [&](absl::string_view key, absl::string_view bytes) -> absl::StatusOr<bool> {
            const auto set =
                sets.find(std::string_view(key.data(), key.size()).substr(prefix.size()));
            if (set == sets.end()) return true;
            // Merging appends to each list.
            google::protobuf::io::CodedInputStream input(
                reinterpret_cast<const uint8_t*>(bytes.data()), static_cast<int>(bytes.size()));
            if (set->second.mutable_points()->MergeFromCodedStream(&input)) return true;
            return DamagedPoints(project_, revision);
          }));
    }
    for (auto& [source, set] : sets) {
      if (model::IsWellFormed(set.points(), set.circumstances_size())) continue;
      // A launch may have added circumstances since the set was read.
      ASSIGN_OR_RETURN(
          const v1::PointSet now,
          store_.Get<v1::PointSet>(Key(Table::kPointSet, project_, revision) + source));
      *set.mutable_circumstances() = now.circumstances();
      if (!model::IsWellFormed(set.points(), set.circumstances_size()))
        return DamagedPoints(project_, revision);
    }
    return absl::OkStatus();
  }

  absl::Status Add(const std::string& revision, const v1::PointSet& set) {
    for (const uint64_t digest : set.circumstances()) {
      if (!sent_circumstances_.insert(digest).second) continue;
      ASSIGN_OR_RETURN((*response_.mutable_circumstances())[digest],
                       store_.Get<v1::Circumstances>(Key(Table::kCircumstances, project_, digest)));
    }
    PointQuota& quota = *QuotaOf(set);
    const v1::Points& all = set.points();
    v1::Points* part = nullptr;
    for (int at = 0; at < all.subjects_size(); ++at) {
      if (!quota.Take(all.subjects(at))) continue;
      if (part == nullptr) part = StartPart(revision, set);
      part->add_subjects(all.subjects(at));
      part->add_values(all.values(at));
      part->add_spreads(all.spreads(at));
      part->add_circumstances(all.circumstances(at));
      if (++points_ < kPointsInPart) continue;
      RETURN_IF_ERROR(Flush());
      part = nullptr;
    }
    quota.EndRevision(request_.longest_gap());
    return absl::OkStatus();
  }

  v1::Points* StartPart(const std::string& revision, const v1::PointSet& set) {
    v1::PointSet& part = *response_.add_sets();
    part.set_revision(revision);
    part.set_machine_id(set.machine_id());
    part.set_configuration(set.configuration());
    *part.mutable_circumstances() = set.circumstances();
    // Its names take about the room of this many points.
    constexpr int kPointsInHeading = 30;
    points_ += kPointsInHeading;
    return part.mutable_points();
  }

  absl::Status Flush() {
    RETURN_IF_ERROR(send_(response_));
    response_.Clear();
    points_ = 0;
    return absl::OkStatus();
  }

  const Store& store_;
  const v1::ReadPointsRequest& request_;
  const std::string& project_;
  const Send& send_;
  std::map<std::pair<uint64_t, std::string>, PointQuota> quotas_;  // By machine and configuration.
  std::set<uint64_t> sent_circumstances_;
  v1::ReadPointsResponse response_;
  int points_ = 0;
};

}  // namespace

absl::Status ReadPoints(const Store& store, const v1::ReadPointsRequest& request,
                        const std::function<absl::Status(const v1::ReadPointsResponse&)>& send) {
  RETURN_IF_ERROR(RequireProject(store, request.project()));
  return PointReader(store, request, send).Run();
}

}  // namespace perflab::controller
