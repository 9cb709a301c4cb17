#include "agent/load_channel.h"

#include <utility>

#include "agent/lease.h"
#include "common/status/status.h"

namespace perflab::agent {

void LoadChannel::Open(Send send) {
  const std::scoped_lock lock(send_mutex_, mutex_);
  send_ = std::move(send);
  is_open_ = true;
  ++streams_opened_;
}

void LoadChannel::Close() {
  const std::scoped_lock lock(send_mutex_, mutex_);
  send_ = nullptr;
  is_open_ = false;
  next_order_.reset();
  current_order_.reset();
  changed_.notify_all();
}

void LoadChannel::Deliver(v1::LoadOrder order) {
  const std::lock_guard lock(mutex_);
  current_order_ = order.request();
  next_order_ = std::move(order);
}

void LoadChannel::Deliver(v1::LoadResult result) {
  const std::lock_guard lock(mutex_);
  if (result.number() == last_request_number_) result_ = std::move(result);
  changed_.notify_all();
}

void LoadChannel::Release(const v1::Lease& lease) {
  const std::lock_guard lock(mutex_);
  if (!current_order_ || !SameLease(current_order_->lease(), lease)) return;
  next_order_.reset();
  current_order_.reset();
}

void LoadChannel::SendIfOpen(const v1::AgentMessage& message) {
  const std::lock_guard lock(send_mutex_);
  if (send_) send_(message);
}

absl::StatusOr<std::optional<v1::LoadResult>> LoadChannel::RequestLoad(
    v1::LoadRequest request, const std::function<bool()>& give_up) {
  std::unique_lock lock(mutex_);
  const uint64_t stream = streams_opened_;
  request.set_number(++last_request_number_);
  result_.reset();
  lock.unlock();
  v1::AgentMessage message;
  *message.mutable_load_request() = std::move(request);
  SendIfOpen(message);
  while (!give_up()) {
    lock.lock();
    const auto is_lost = [&] { return !is_open_ || streams_opened_ != stream; };
    changed_.wait_for(lock, std::chrono::milliseconds(200), [&] { return result_ || is_lost(); });
    if (result_) return std::exchange(result_, std::nullopt);
    if (is_lost()) return Failure("the server's machine lost the controller, and so its load");
    lock.unlock();
  }
  return std::optional<v1::LoadResult>();
}

std::optional<v1::LoadOrder> LoadChannel::TakeOrder() {
  const std::lock_guard lock(mutex_);
  return std::exchange(next_order_, std::nullopt);
}

bool LoadChannel::IsCurrentOrder(const v1::LoadRequest& request) const {
  const std::lock_guard lock(mutex_);
  return current_order_ && SameLease(current_order_->lease(), request.lease()) &&
         current_order_->number() == request.number();
}

void LoadChannel::SendResult(v1::LoadResult result) {
  v1::AgentMessage message;
  *message.mutable_load_result() = std::move(result);
  SendIfOpen(message);
}

bool LoadChannel::IsReserved() const {
  const std::lock_guard lock(mutex_);
  return current_order_.has_value();
}

}  // namespace perflab::agent
