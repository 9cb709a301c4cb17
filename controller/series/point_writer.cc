#include "controller/series/point_writer.h"

#include <algorithm>

#include "common/rpc/secrets.h"
#include "controller/series/series_layout.h"
#include "model/points.h"

namespace perflab::controller {
namespace {

uint64_t DigestOfCircumstances(const v1::Circumstances& circumstances) {
  constexpr int kHexadecimal = 16;
  return std::stoull(rpc::Digest(circumstances.SerializeAsString()).substr(0, 2 * sizeof(uint64_t)),
                     nullptr, kHexadecimal);
}

class PointWriter {
 public:
  PointWriter(const Store& store, const std::string& project, const v1::Launch& launch,
              Batch& batch)
      : store_(store), project_(project), launch_(launch), batch_(batch) {
    set_.set_machine_id(launch.machine_id());
    set_.set_configuration(launch.configuration());
    set_.set_job_id(launch.job_id());
  }

  absl::Status Write(LaunchOrigin origin) {
    const std::string key = Key(Table::kPointSet, project_, launch_.revision()) + SourceOf(launch_);
    ASSIGN_OR_RETURN(const auto stored, store_.Find<v1::PointSet>(key, batch_));
    if (stored) set_ = *stored;
    set_.set_launch(launch_.id());
    const model::MediansBySubject pools =
        model::MediansBySubjectOf(launch_, IndexOfCircumstances());
    batch_.Amend(key, set_);
    RETURN_IF_ERROR(WriteBlocks(pools, /*has_earlier=*/stored.has_value()));
    RETURN_IF_ERROR(NoteSeries(pools));
    return NoteChange(origin);
  }

 private:
  uint32_t IndexOfCircumstances() {
    const v1::Circumstances circumstances = model::CircumstancesOf(launch_);
    const uint64_t digest = DigestOfCircumstances(circumstances);
    const auto index = static_cast<int>(std::ranges::find(set_.circumstances(), digest) -
                                        set_.circumstances().begin());
    if (index == set_.circumstances_size()) {
      set_.add_circumstances(digest);
      batch_.Amend(Key(Table::kCircumstances, project_, digest), circumstances);
    }
    return index;
  }

  absl::Status WriteBlocks(const model::MediansBySubject& pools, bool has_earlier) {
    const std::string source = SourceOf(launch_);
    for (auto next = pools.begin(); next != pools.end();) {
      const uint32_t block = next->first / kSubjectsInBlock;
      const std::string key = Key(Table::kPoints, project_, block, launch_.revision()) + source;
      model::MediansBySubject own;
      if (has_earlier) {
        ASSIGN_OR_RETURN(const auto earlier, store_.Find<v1::Points>(key, batch_));
        if (earlier && !model::IsWellFormed(*earlier, set_.circumstances_size()))
          return DamagedPoints(project_, launch_.revision());
        if (earlier) own = model::FromPoints(*earlier);
      }
      for (; next != pools.end() && next->first / kSubjectsInBlock == block; ++next)
        model::PoolWithEarlier(next->first, next->second, own);
      batch_.Amend(key, model::ToPoints(own));
    }
    return absl::OkStatus();
  }

  // Imports and jobs are written under different locks, so each has a record of its own.
  absl::Status NoteSeries(const model::MediansBySubject& pools) {
    const std::string key = Key(Table::kPlatformSeries, project_, launch_.machine_id(),
                                launch_.configuration(), uint64_t{launch_.job_id() == 0});
    ASSIGN_OR_RETURN(const auto stored, store_.Find<v1::PlatformSeries>(key, batch_));
    v1::PlatformSeries platform = stored.value_or(v1::PlatformSeries());
    const std::string before = platform.SerializeAsString();
    for (const auto& [subject, pool] : pools) model::AddSubject(subject, platform);
    if (launch_.id() > platform.launch()) {
      platform.set_machine_id(launch_.machine_id());
      platform.set_configuration(launch_.configuration());
      *platform.mutable_facts() = launch_.facts();
      platform.set_revision(launch_.revision());
    }
    if (platform.SerializeAsString() == before) return absl::OkStatus();
    platform.set_launch(std::max(platform.launch(), launch_.id()));
    batch_.Amend(key, platform);
    return absl::OkStatus();
  }

  absl::Status NoteChange(LaunchOrigin origin) {
    const std::string measured = Key(Table::kMeasured, project_, launch_.revision());
    // A history file has a launch for each platform, and one entry does for them all.
    if (launch_.job_id() == 0 && batch_.Amends(measured)) return absl::OkStatus();
    batch_.Amend(measured, v1::PointChange());
    ASSIGN_OR_RETURN(const bool under_way, IsUnderWay(store_, launch_.job_id()));
    if (origin == LaunchOrigin::kMigrated && !under_way) return absl::OkStatus();
    v1::PointChange change;
    change.set_revision(launch_.revision());
    change.set_job_id(launch_.job_id());
    // An entry that an analyzer may have read is never written again, or it could be lost.
    if (!under_way) change.set_launch(launch_.id());
    batch_.Amend(Key(Table::kPointChange, project_, change.job_id(), change.launch()), change);
    return absl::OkStatus();
  }

  const Store& store_;
  const std::string& project_;
  const v1::Launch& launch_;
  Batch& batch_;
  v1::PointSet set_;
};

}  // namespace

absl::Status AddPoints(const Store& store, const std::string& project, const v1::Launch& launch,
                       LaunchOrigin origin, Batch& batch) {
  if (!BelongsInSeries(launch)) return absl::OkStatus();
  return PointWriter(store, project, launch, batch).Write(origin);
}

}  // namespace perflab::controller
