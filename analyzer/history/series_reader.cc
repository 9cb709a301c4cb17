#include "analyzer/history/series_reader.h"

#include <algorithm>
#include <map>
#include <numeric>

#include "common/status/status.h"
#include "config/settings.h"
#include "model/points.h"

namespace perflab::analyzer {
namespace {

// So many ids fit a request. It is also as far as a series is searched for its last points.
constexpr size_t kRevisionsInRequest = 20'000;

std::vector<uint32_t> PositionsFrom(size_t first, size_t end) {
  std::vector<uint32_t> positions(end - first);
  std::iota(positions.begin(), positions.end(), first);
  return positions;
}

std::string NamingOf(const v1::Settings& settings) {
  v1::Settings naming;
  *naming.mutable_renames() = settings.renames();
  *naming.mutable_rules() = config::DirectionRules(settings.rules());
  return naming.SerializeAsString();
}

}  // namespace

bool NameSeriesAlike(const v1::Settings& one, const v1::Settings& other) {
  return NamingOf(one) == NamingOf(other);
}

absl::StatusOr<SeriesReader> SeriesReader::Open(const PointSource& source,
                                                const v1::SeriesList& list,
                                                const v1::ProjectConfig& config,
                                                const std::string& branch) {
  ASSIGN_OR_RETURN(auto revisions, source.ListMeasured(config.project(), branch));
  return SeriesReader(source, list, config,
                      std::make_shared<Timeline>(Timeline::Of(std::move(revisions))));
}

size_t SeriesReader::Select(const std::function<bool(const v1::Subject&)>& has_subject,
                            const std::function<bool(const v1::PlatformSeries&)>& has_platform) {
  selection_.clear_subjects();
  selection_.clear_machine_ids();
  for (const v1::Subject& subject : list_->subjects()) {
    if (has_subject(ConfiguredSubject(settings_, subject))) selection_.add_subjects(subject.id());
  }
  std::map<std::pair<uint64_t, std::string>, std::vector<bool>> counted;
  size_t count = 0;
  for (const v1::PlatformSeries& platform : list_->platforms()) {
    if (!has_platform(platform)) continue;
    selection_.add_machine_ids(platform.machine_id());
    std::vector<bool>& own = counted[{platform.machine_id(), platform.configuration()}];
    own.resize(selection_.subjects_size());
    for (int at = 0; at < selection_.subjects_size(); ++at) {
      if (own[at] || !model::HasSubject(platform, selection_.subjects(at))) continue;
      own[at] = true;
      ++count;
    }
  }
  selects_nothing_ = count == 0;
  return count;
}

absl::Status SeriesReader::Read(std::span<const uint32_t> positions, uint32_t most,
                                const PointSource::Receive& receive) const {
  for (size_t from = 0; from < positions.size() && !selects_nothing_; from += kRevisionsInRequest) {
    v1::ReadPointsRequest request = selection_;
    request.set_most(most);
    if (most == 0) request.clear_longest_gap();
    for (const uint32_t position :
         positions.subspan(from, std::min(kRevisionsInRequest, positions.size() - from)))
      request.add_revisions(timeline_->revisions[position].id());
    RETURN_IF_ERROR(source_->ReadPoints(request, receive));
    if (most != 0) break;
  }
  return absl::OkStatus();
}

absl::StatusOr<BranchHistory> SeriesReader::LastBefore(size_t end, uint32_t points,
                                                       uint32_t stride) const {
  std::vector<uint32_t> positions;
  for (size_t age = 0; age < end; age += stride) positions.push_back(end - 1 - age);
  const size_t expected = points == 0 ? 0 : std::min<size_t>(points, positions.size());
  BranchHistory history(settings_, timeline_);
  history.RegisterSeries(*list_);
  RETURN_IF_ERROR(Read(positions, points, [&](const v1::ReadPointsResponse& response) {
    history.Fill(response, expected);
  }));
  history.EndFilling();
  // A series that joins several names has been given that many of each.
  if (points != 0) history.KeepLast(points);
  return history;
}

absl::StatusOr<BranchHistory> SeriesReader::ReadLast(uint32_t points, uint32_t stride) const {
  return LastBefore(timeline_->revisions.size(), points, stride);
}

absl::StatusOr<BranchHistory> SeriesReader::ReadAround(RevisionSpan span, uint32_t before,
                                                       uint32_t after) const {
  ASSIGN_OR_RETURN(BranchHistory history, LastBefore(span.first, before, 1));
  const auto add = std::bind_front(&BranchHistory::Add, &history);
  RETURN_IF_ERROR(Read(PositionsFrom(span.first, span.last + 1), 0, add));
  RETURN_IF_ERROR(Read(PositionsFrom(span.last + 1, timeline_->revisions.size()), after, add));
  return history;
}

absl::Status SeriesReader::Update(const std::set<std::string>& changed, uint32_t points,
                                  BranchHistory& history) const {
  std::vector<uint32_t> stale;
  for (uint32_t at = 0; at < timeline_->revisions.size(); ++at) {
    const std::string& id = timeline_->revisions[at].id();
    if (changed.contains(id) || !history.timeline().PositionOf(id)) stale.push_back(at);
  }
  if (stale.size() > points / 2 || !NameSeriesAlike(settings_, history.settings()) ||
      !history.ExtendTimeline(timeline_)) {
    // First, so that the two are not in memory together.
    history = BranchHistory();
    ASSIGN_OR_RETURN(history, ReadLast(points));
    return absl::OkStatus();
  }
  history.RegisterSeries(*list_);
  const absl::Status read = Read(stale, 0, std::bind_front(&BranchHistory::Add, &history));
  history.KeepLast(points);
  // Its timeline would say that it has revisions which it lacks.
  if (!read.ok()) history = BranchHistory();
  return read;
}

}  // namespace perflab::analyzer
