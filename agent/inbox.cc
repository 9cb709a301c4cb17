#include "agent/inbox.h"

#include <utility>

#include "agent/lease.h"

namespace perflab::agent {

void Inbox::Offer(v1::Stage stage) {
  const std::lock_guard lock(mutex_);
  if (lease_ && SameLease(*lease_, stage.lease()) && stage.number() <= last_stage_) return;
  lease_ = stage.lease();
  last_stage_ = stage.number();
  next_stage_ = std::move(stage);
  changed_.notify_all();
}

void Inbox::Offer(v1::LoadOrder order) {
  loads_.Deliver(std::move(order));
  const std::lock_guard lock(mutex_);
  has_order_ = true;
  changed_.notify_all();
}

void Inbox::Release(const v1::Lease& lease) {
  loads_.Release(lease);
  const std::lock_guard lock(mutex_);
  if (!lease_ || !SameLease(*lease_, lease)) return;
  lease_.reset();
  next_stage_.reset();
}

void Inbox::Close() {
  const std::lock_guard lock(mutex_);
  closed_ = true;
  changed_.notify_all();
}

std::optional<v1::Stage> Inbox::Take(std::chrono::milliseconds timeout) {
  std::unique_lock lock(mutex_);
  changed_.wait_for(lock, timeout, [&] { return closed_ || next_stage_ || has_order_; });
  has_order_ = false;
  if (closed_) return std::nullopt;
  return std::exchange(next_stage_, std::nullopt);
}

bool Inbox::closed() const {
  const std::lock_guard lock(mutex_);
  return closed_;
}

bool Inbox::HasStage() const {
  const std::lock_guard lock(mutex_);
  return next_stage_.has_value();
}

bool Inbox::Holds(const v1::Lease& lease) const {
  const std::lock_guard lock(mutex_);
  return !closed_ && lease_ && SameLease(*lease_, lease);
}

void Inbox::AddLeaseTo(v1::Hello& hello) const {
  const std::lock_guard lock(mutex_);
  if (!lease_) return;
  *hello.mutable_lease() = *lease_;
  hello.set_stage(last_stage_);
}

}  // namespace perflab::agent
