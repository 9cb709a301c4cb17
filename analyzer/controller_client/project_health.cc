#include "analyzer/controller_client/project_health.h"

#include <algorithm>

#include "common/text/escape.h"
#include "google/protobuf/util/message_differencer.h"

namespace perflab::analyzer {
namespace {

using Silence = v1::Health::Silence;

constexpr size_t kMostSilences = 200;
constexpr const char* kFaultKeyStart = "fault ";

}  // namespace

absl::Status ProjectHealth::Change(const std::function<void(Silences&)>& change) {
  const std::lock_guard lock(mutex_);
  ASSIGN_OR_RETURN(const v1::Tracked tracked, controller_.Tracked(project_));
  v1::Health health = tracked.health();
  Silences silences(health.silences().begin(), health.silences().end());
  change(silences);
  silences.resize(std::min(silences.size(), kMostSilences));
  health.mutable_silences()->Assign(silences.begin(), silences.end());
  if (google::protobuf::util::MessageDifferencer::Equals(health, tracked.health()))
    return absl::OkStatus();
  health.set_project(project_);
  return controller_.connection().Call(&TrackingStub::SaveHealth, health).status();
}

absl::Status ProjectHealth::SetSilences(Silences silences) {
  silences.resize(std::min(silences.size(), kMostSilences));
  return Change([&](Silences& all) {
    for (Silence& silence : silences) {
      const auto known = std::ranges::find(all, silence.key(), &Silence::key);
      silence.set_told(known != all.end() && known->told());
    }
    std::erase_if(all, [](const Silence& one) { return !one.key().starts_with(kFaultKeyStart); });
    all.insert(all.end(), silences.begin(), silences.end());
  });
}

absl::Status ProjectHealth::SetFault(const std::string& part, const std::string& text) {
  const std::string key = kFaultKeyStart + part;
  return Change([&](Silences& all) {
    auto known = std::ranges::find(all, key, &Silence::key);
    if (text.empty()) {
      if (known != all.end()) all.erase(known);
      return;
    }
    if (known == all.end()) known = all.emplace(all.begin());
    known->set_key(key);
    known->set_text(text::ValidUtf8(text));
    // The webhook tells of what is not measured, and may itself be what fails.
    known->set_told(true);
  });
}

absl::Status ProjectHealth::MarkTold(const std::set<std::string>& keys) {
  return Change([&](Silences& all) {
    for (Silence& silence : all) silence.set_told(silence.told() || keys.contains(silence.key()));
  });
}

}  // namespace perflab::analyzer
