#include "analyzer/alerts/alert_scope.h"

#include <functional>
#include <optional>
#include <set>

#include "absl/strings/str_cat.h"
#include "analyzer/matrix/row_scope.h"
#include "model/display_text.h"

namespace perflab::analyzer {
namespace {

using Naming = std::function<std::string(const v1::Platform&)>;

constexpr size_t kMostNamesInScope = 3;

std::set<std::string> NamesOf(const AlertPlatforms::Platforms& platforms, const Naming& name) {
  std::set<std::string> names;
  for (const v1::Platform* platform : platforms) names.insert(name(*platform));
  return names;
}

// The fewest words that cover all of `these` and none of `others`.
std::set<std::string> DistinguishingNames(const AlertPlatforms::Platforms& these,
                                          const AlertPlatforms::Platforms& others) {
  const Naming arch = [](const v1::Platform& platform) { return platform.facts().arch(); };
  const Naming os = [](const v1::Platform& platform) { return SystemName(platform.facts().os()); };
  const Naming both = [&](const v1::Platform& platform) {
    return os(platform).empty() || arch(platform).empty() ? ""
                                                          : os(platform) + " " + arch(platform);
  };
  std::optional<std::set<std::string>> best;
  for (const Naming& name : {arch, os, Naming(&v1::Platform::configuration), both,
                             Naming(&v1::Platform::machine), Naming(DisplayNameOf)}) {
    const std::set<std::string> names = NamesOf(these, name);
    if (names.contains("") || names.contains("default")) continue;
    const bool is_distinct = std::ranges::none_of(
        NamesOf(others, name), [&](const std::string& other) { return names.contains(other); });
    if (is_distinct && (!best || names.size() < best->size())) best = names;
  }
  return best.value_or(NamesOf(these, DisplayNameOf));
}

std::string ShortList(const std::set<std::string>& names) {
  std::vector<std::string> words(names.begin(), names.end());
  if (words.size() > kMostNamesInScope) {
    words.resize(kMostNamesInScope);
    words.back() = absl::StrCat(names.size() - kMostNamesInScope + 1, " more");
  }
  return JoinWithAnd(std::move(words));
}

AlertPlatforms::Platforms Concatenated(AlertPlatforms::Platforms first,
                                       const AlertPlatforms::Platforms& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

std::string WhereMoved(const AlertPlatforms& alert) {
  const size_t measured = alert.moved.size() + alert.unmoved.size();
  if (alert.unmoved.empty()) {
    if (measured == 1) return DisplayNameOf(*alert.moved.front());
    return absl::StrCat("all ", measured, alert.unmeasured.empty() ? "" : " measured",
                        " platforms");
  }
  const std::set<std::string> moved = DistinguishingNames(alert.moved, alert.unmoved);
  const std::set<std::string> unmoved = DistinguishingNames(alert.unmoved, alert.moved);
  if (moved.size() <= std::min(unmoved.size(), kMostNamesInScope))
    return ShortList(moved) + " only";
  return absl::StrCat(alert.moved.size(), " of ", measured, " platforms; not seen on ",
                      ShortList(unmoved));
}

}  // namespace

std::string ScopeOf(const AlertPlatforms& alert) {
  if (alert.unmeasured.empty()) return WhereMoved(alert);
  return absl::StrCat(
      WhereMoved(alert), "; not yet measured on ",
      ShortList(DistinguishingNames(alert.unmeasured, Concatenated(alert.moved, alert.unmoved))));
}

std::string SystemName(const std::string& os) {
  return os == "macos" ? "macOS" : model::Capitalised(os);
}

}  // namespace perflab::analyzer
