#include "analyzer/alerts/alert_scope.h"

#include <functional>
#include <optional>
#include <set>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "analyzer/matrix/row_scope.h"
#include "model/display_text.h"

namespace perflab::analyzer {
namespace {

using Naming = std::function<std::string(const v1::Platform&)>;

constexpr size_t kMostNamesInScope = 3;

std::set<std::string> NamesOf(const Reach::Platforms& platforms, const Naming& name) {
  std::set<std::string> names;
  for (const v1::Platform* platform : platforms) names.insert(name(*platform));
  return names;
}

// The fewest words that cover all of `these` and none of `others`.
std::set<std::string> Telling(const Reach::Platforms& these, const Reach::Platforms& others) {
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
    const bool tells = !names.contains("") && !names.contains("default") &&
                       std::ranges::none_of(NamesOf(others, name), [&](const std::string& other) {
                         return names.contains(other);
                       });
    if (tells && (!best || names.size() < best->size())) best = names;
  }
  return best.value_or(NamesOf(these, DisplayNameOf));
}

std::string Listed(const std::set<std::string>& names) {
  std::vector<std::string> words(names.begin(), names.end());
  if (words.size() > kMostNamesInScope) {
    words.resize(kMostNamesInScope);
    words.back() = absl::StrCat(names.size() - kMostNamesInScope + 1, " more");
  }
  const std::string last = words.back();
  words.pop_back();
  return words.empty() ? last : absl::StrCat(absl::StrJoin(words, ", "), " and ", last);
}

Reach::Platforms Both(Reach::Platforms first, const Reach::Platforms& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

std::string WhereMoved(const Reach& reach) {
  const size_t measured = reach.moved.size() + reach.unmoved.size();
  if (reach.unmoved.empty()) {
    if (measured == 1) return DisplayNameOf(*reach.moved.front());
    return absl::StrCat("all ", measured, reach.unmeasured.empty() ? "" : " measured",
                        " platforms");
  }
  const std::set<std::string> moved = Telling(reach.moved, reach.unmoved);
  const std::set<std::string> unmoved = Telling(reach.unmoved, reach.moved);
  if (moved.size() <= std::min(unmoved.size(), kMostNamesInScope)) return Listed(moved) + " only";
  return absl::StrCat(reach.moved.size(), " of ", measured, " platforms; not seen on ",
                      Listed(unmoved));
}

}  // namespace

std::string ScopeOf(const Reach& reach) {
  if (reach.unmeasured.empty()) return WhereMoved(reach);
  return absl::StrCat(WhereMoved(reach), "; not yet measured on ",
                      Listed(Telling(reach.unmeasured, Both(reach.moved, reach.unmoved))));
}

std::string SystemName(const std::string& os) {
  return os == "macos" ? "macOS" : results::Capitalised(os);
}

}  // namespace perflab::analyzer
