#include "analyzer/report/alert_labels.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "config/settings.h"
#include "model/display_text.h"

namespace perflab::analyzer {
namespace {

constexpr size_t kMostLabelsOfAKind = 3;
constexpr size_t kLongestLabelBytes = 50;

}  // namespace

std::set<std::string> AlertLabels(const AlertContext& context) {
  std::set<std::string> labels = {"perf-" + model::EnumText(context.alert.kind())};
  const auto add = [&](absl::string_view prefix, const std::set<std::string>& names) {
    if (names.size() > kMostLabelsOfAKind) return;
    for (const std::string& name : names) labels.insert(absl::StrCat(prefix, name));
  };
  add("arch-",
      context.DistinctOverPlatforms([](const v1::Platform& one) { return one.facts().arch(); }));
  add("os-",
      context.DistinctOverPlatforms([](const v1::Platform& one) { return one.facts().os(); }));
  add("machine-", context.DistinctOverPlatforms(&v1::Platform::machine));
  add("configuration-", context.DistinctOverPlatforms(&v1::Platform::configuration));
  labels.erase("configuration-default");
  if (!context.BranchName().empty()) add("branch-", {context.BranchName()});
  for (const v1::Movement* movement : context.largest_movements) {
    labels.insert("kind-" + movement->subject().metric());
    const v1::Rule rule =
        config::RuleFor(context.settings().rules(), movement->subject().benchmark());
    labels.insert(rule.labels().begin(), rule.labels().end());
  }
  for (const v1::PathLabel& label : context.settings().path_labels()) {
    const auto& touched = context.suspects.touched();
    if (std::ranges::find_first_of(touched, label.paths()) != touched.end())
      labels.insert(label.label());
  }
  std::erase_if(labels, [](const std::string& label) { return label.size() > kLongestLabelBytes; });
  return labels;
}

}  // namespace perflab::analyzer
