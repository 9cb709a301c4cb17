#include "agent/outbox.h"

#include "agent/lease.h"
#include "common/status/status.h"
#include "common/system/log.h"

namespace perflab::agent {
namespace {

// Each entry takes at least this much of the disk.
constexpr size_t kDiskBlockBytes = 4096;

size_t SizeOf(const v1::SpoolEntry& entry) { return entry.ByteSizeLong() + kDiskBlockBytes; }

}  // namespace

absl::Status Outbox::Recover() {
  const std::lock_guard lock(mutex_);
  ASSIGN_OR_RETURN(auto entries, spool_.Load());
  for (auto& [number, entry] : entries) Append(number, std::move(entry));
  spooled_ = pending_.size();
  return absl::OkStatus();
}

void Outbox::Append(uint64_t number, v1::SpoolEntry entry) {
  last_number_ = number;
  bytes_ += SizeOf(entry);
  pending_.push_back({number, std::make_shared<const v1::SpoolEntry>(std::move(entry))});
}

// In order and without gaps, since the controller drops a report that is older than one it has.
void Outbox::SpoolAll() {
  for (; spooled_ < pending_.size(); ++spooled_) {
    const absl::Status saved = spool_.Save(pending_[spooled_].number, *pending_[spooled_].entry);
    if (!saved.ok()) return system::Log(saved.message(), "; keeping the results in memory");
  }
}

void Outbox::Push(v1::Report report, std::string collected) {
  const std::lock_guard lock(mutex_);
  if (!SameLease(numbered_lease_, report.lease())) {
    numbered_lease_ = report.lease();
    last_sequence_ = 0;
  }
  report.set_sequence(++last_sequence_);
  v1::SpoolEntry entry;
  entry.set_format_version(kSpoolFormat);
  *entry.mutable_report() = std::move(report);
  entry.set_collected(std::move(collected));
  Append(last_number_ + 1, std::move(entry));
  if (!connected_) SpoolAll();
  changed_.notify_all();
}

void Outbox::SetConnected(bool connected) {
  const std::lock_guard lock(mutex_);
  connected_ = connected;
  sent_ = 0;
  if (!connected) SpoolAll();
  changed_.notify_all();
}

bool Outbox::connected() const {
  const std::lock_guard lock(mutex_);
  return connected_;
}

std::shared_ptr<const v1::SpoolEntry> Outbox::NextToSend(std::chrono::milliseconds timeout) {
  std::unique_lock lock(mutex_);
  if (timeout.count() > 0)
    changed_.wait_for(lock, timeout, [&] { return !connected_ || sent_ < pending_.size(); });
  if (!connected_ || sent_ >= pending_.size()) return nullptr;
  return pending_[sent_++].entry;
}

void Outbox::Acknowledge(const v1::Ack& ack) {
  const std::lock_guard lock(mutex_);
  if (pending_.empty()) return;
  const auto& [number, entry] = pending_.front();
  if (!SameLease(entry->report().lease(), ack.lease()) ||
      entry->report().sequence() != ack.sequence())
    return;
  if (spooled_ > 0) {
    spool_.Remove(number);
    --spooled_;
  }
  if (sent_ > 0) --sent_;
  bytes_ -= SizeOf(*entry);
  pending_.pop_front();
  changed_.notify_all();
}

void Outbox::Drain(std::chrono::milliseconds timeout) {
  std::unique_lock lock(mutex_);
  changed_.wait_for(lock, timeout, [&] { return !connected_ || pending_.empty(); });
  SpoolAll();
}

size_t Outbox::bytes() const {
  const std::lock_guard lock(mutex_);
  return bytes_;
}

}  // namespace perflab::agent
