#pragma once

#include <map>

#include "controller/store/engine.h"

namespace perflab::test {

// An engine for one thread, which a test can crash.
class MemoryEngine : public controller::Engine {
 public:
  absl::Status Write(std::vector<Change> changes, bool sync) override {
    if (tamper) tamper(changes, sync);
    for (Change& change : changes) {
      const auto old = records_.find(change.key);
      undo_.emplace_back(change.key,
                         old == records_.end() ? std::nullopt : std::optional(old->second));
      Set(change.key, change.kind == Change::Kind::kPut ? std::optional(std::move(change.value))
                                                        : std::nullopt);
    }
    if (sync) undo_.clear();
    return after_write ? after_write() : absl::OkStatus();
  }

  absl::StatusOr<std::optional<std::string>> Find(const std::string& key) const override {
    const auto found = records_.find(key);
    return found == records_.end() ? std::nullopt : std::optional(found->second);
  }

  absl::Status Scan(const std::string& prefix, const std::string& start,
                    const Visit& visit) const override {
    for (auto at = records_.lower_bound(start);
         at != records_.end() && at->first.starts_with(prefix); ++at) {
      const absl::StatusOr<bool> more = visit(at->first, at->second);
      if (!more.value_or(false)) return more.status();
    }
    return absl::OkStatus();
  }

  absl::Status CheckSpace() const override {
    return full ? absl::ResourceExhaustedError("full") : absl::OkStatus();
  }

  // Loses what was not synced.
  void Crash() {
    for (; !undo_.empty(); undo_.pop_back()) Set(undo_.back().first, undo_.back().second);
  }

  bool full = false;
  std::function<void(std::vector<Change>& changes, bool& sync)> tamper;
  std::function<absl::Status()> after_write;

 private:
  void Set(const std::string& key, std::optional<std::string> value) {
    if (value) {
      records_[key] = *std::move(value);
    } else {
      records_.erase(key);
    }
  }

  std::map<std::string, std::string> records_;
  std::vector<std::pair<std::string, std::optional<std::string>>> undo_;
};

}  // namespace perflab::test
