#include "agent/outbox.h"

#include "agent/inbox.h"

namespace perflab::agent {
namespace {

size_t SizeOf(const Outbox::Entry& entry) {
  return entry.collected.size() + entry.report.log().size() + sizeof entry;
}

}  // namespace

void Outbox::Push(v1::Report report, std::string collected) {
  const std::lock_guard lock(mutex_);
  if (!SameLease(numbered_lease_, report.lease())) {
    numbered_lease_ = report.lease();
    last_sequence_ = 0;
  }
  report.set_sequence(++last_sequence_);
  entries_.push_back(std::make_shared<const Entry>(Entry{std::move(report), std::move(collected)}));
  bytes_ += SizeOf(*entries_.back());
  changed_.notify_all();
}

void Outbox::SetConnected(bool connected) {
  const std::lock_guard lock(mutex_);
  connected_ = connected;
  sent_ = 0;
  changed_.notify_all();
}

bool Outbox::connected() const {
  const std::lock_guard lock(mutex_);
  return connected_;
}

std::shared_ptr<const Outbox::Entry> Outbox::NextToSend(std::chrono::milliseconds timeout) {
  std::unique_lock lock(mutex_);
  changed_.wait_for(lock, timeout, [&] { return !connected_ || sent_ < entries_.size(); });
  return connected_ && sent_ < entries_.size() ? entries_[sent_++] : nullptr;
}

void Outbox::Acknowledge(const v1::Ack& ack) {
  const std::lock_guard lock(mutex_);
  if (entries_.empty()) return;
  const v1::Report& oldest = entries_.front()->report;
  if (!SameLease(oldest.lease(), ack.lease()) || oldest.sequence() != ack.sequence()) return;
  bytes_ -= SizeOf(*entries_.front());
  entries_.pop_front();
  if (sent_ > 0) --sent_;
  changed_.notify_all();
}

void Outbox::Drain(std::chrono::milliseconds timeout) {
  std::unique_lock lock(mutex_);
  changed_.wait_for(lock, timeout, [&] { return !connected_ || entries_.empty(); });
}

size_t Outbox::bytes() const {
  const std::lock_guard lock(mutex_);
  return bytes_;
}

}  // namespace perflab::agent
