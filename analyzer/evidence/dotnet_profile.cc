#include "analyzer/evidence/dotnet_profile.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <limits>
#include <nlohmann/json.hpp>
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "formats/profiles/function_names.h"

namespace perflab::analyzer {
namespace {

constexpr size_t kMostMethodsListed = 6;
constexpr size_t kMostCalleesListed = 3;
// An inspection takes 32 symbols, for its two sides.
constexpr size_t kMostListings = 16;
constexpr double kLeastMethodShare = 0.01;

using Method = DotnetProfile::Method;

struct MethodChange {
  std::string name;
  Method base;
  Method diff;
  bool framework() const { return base.framework || diff.framework; }
};

// A table leaves the quotes off a parameter, and a job may follow the name.
const nlohmann::json* MethodsOf(const nlohmann::json& benchmarks, absl::string_view benchmark) {
  const auto unquoted = [](absl::string_view name) {
    return absl::StrReplaceAll(name, {{"\"", ""}, {"'", ""}});
  };
  const std::string wanted = unquoted(benchmark);
  for (const auto& [name, methods] : benchmarks.items()) {
    const std::string own = unquoted(name);
    if (wanted == own || absl::StartsWith(wanted, own + ": ")) return &methods;
  }
  return nullptr;
}

double SamplesAt(const nlohmann::json& method, const char* key) {
  const auto count = method.find(key);
  return count != method.end() && count->is_number_unsigned() ? count->get<double>() : 0;
}

// The methods that score over 0, the highest first.
std::vector<MethodChange> RankedMethods(const DotnetProfile& base, const DotnetProfile& diff,
                                        size_t most,
                                        const std::function<double(const MethodChange&)>& score) {
  std::map<std::string, MethodChange> all;
  for (const auto& [name, method] : base.methods) all[name].base = method;
  for (const auto& [name, method] : diff.methods) all[name].diff = method;
  std::vector<MethodChange> ranked;
  for (auto& [name, change] : all) {
    change.name = name;
    if (score(change) > 0) ranked.push_back(change);
  }
  std::ranges::stable_sort(ranked, std::greater<>(), score);
  ranked.resize(std::min(ranked.size(), most));
  return ranked;
}

void AddStacks(const std::string& name, const nlohmann::json& method, profiles::Profile& profile) {
  const auto add = [&](const std::string& callers, double samples) {
    profiles::Stack stack = absl::StrSplit(callers, '\n', absl::SkipEmpty());
    std::ranges::reverse(stack);
    stack.push_back(name);
    profiles::Costs& costs = profile.stacks[stack];
    costs[profiles::kTimeNs] += samples;
    if (std::ranges::any_of(stack, profiles::IsWait)) costs[profiles::kWaitingNs] += samples;
  };
  // An earlier release's profile has no callers.
  const auto callers = method.find("callers");
  if (callers == method.end() || !callers->is_object()) return add("", SamplesAt(method, "self"));
  for (const auto& [names, samples] : callers->items())
    add(names, samples.is_number_unsigned() ? samples.get<double>() : 0);
}

// "Space.Type..ctor" as "Space.Type:.ctor". Empty for what is no method.
std::string JitName(std::string name) {
  size_t dot = name.rfind('.');
  if (dot == std::string::npos || dot == 0 || absl::StrContains(name, ' ')) return "";
  if (name[dot - 1] == '.') --dot;
  name[dot] = ':';
  return name;
}

}  // namespace

std::optional<DotnetProfile> DotnetProfile::Parse(absl::string_view json,
                                                  absl::string_view benchmark) {
  const auto benchmarks = nlohmann::json::parse(json.begin(), json.end(), nullptr, false);
  const nlohmann::json* methods =
      benchmarks.is_object() ? MethodsOf(benchmarks, benchmark) : nullptr;
  if (methods == nullptr || !methods->is_object()) return std::nullopt;
  DotnetProfile profile;
  for (const nlohmann::json& method : *methods) profile.samples += SamplesAt(method, "self");
  if (profile.samples == 0) return std::nullopt;
  profile.stacks.samples = profile.samples;
  for (const auto& [name, method] : methods->items()) {
    profile.methods[name] = {
        .self = SamplesAt(method, "self") / profile.samples,
        .total = std::min(1.0, SamplesAt(method, "total") / profile.samples),
        .framework = method.contains("framework") && method["framework"] == true};
    profile.stacks.functions[name].library = profile.methods[name].framework;
    AddStacks(name, method, profile.stacks);
    if (!method.contains("inlined")) continue;
    for (const nlohmann::json& callee : method["inlined"]) {
      if (callee.is_string()) profile.methods[name].inlined.push_back(callee);
    }
  }
  return profile;
}

std::vector<std::string> InliningNotes(const DotnetProfile& profile,
                                       std::span<const v1::Evidence::Count> changed) {
  std::vector<std::string> notes;
  for (const auto& [name, method] : profile.methods) {
    const bool is_shown = std::ranges::count(changed, name, &v1::Evidence::Count::name) > 0;
    if (!is_shown || method.inlined.empty()) continue;
    notes.push_back(absl::StrCat("The time of ", name, " includes what the JIT inlined there: ",
                                 absl::StrJoin(method.inlined, ", "), "."));
  }
  return notes;
}

std::vector<std::string> MethodsToList(const DotnetProfile& base, const DotnetProfile& diff,
                                       bool runtime_differs) {
  std::vector<std::string> names;
  for (const bool framework : {false, true}) {
    if (framework && !runtime_differs && !names.empty()) break;
    const auto score = [&](const MethodChange& one) {
      if (one.framework() != framework || JitName(one.name).empty() ||
          std::max(one.base.total, one.diff.total) < kLeastMethodShare)
        return 0.0;
      // Of two that moved alike, the one that moved in its own code is the callee.
      const double own = std::abs(one.diff.self * diff.time - one.base.self * base.time);
      const double all = std::abs(one.diff.total * diff.time - one.base.total * base.time);
      return own + (framework ? 0 : all) + std::numeric_limits<double>::min();
    };
    for (const MethodChange& one : RankedMethods(base, diff, kMostMethodsListed, score)) {
      // A callee is compiled alone before it is inlined, and that listing is the shorter to read.
      std::vector<std::string> own = one.diff.inlined;
      own.resize(std::min(own.size(), kMostCalleesListed));
      own.push_back(one.name);
      for (const std::string& name : own) {
        const std::string listed = JitName(name);
        if (!listed.empty() && std::ranges::count(names, listed) == 0) names.push_back(listed);
      }
    }
    names.resize(
        std::min(names.size(), framework ? kMostListings : kMostListings - kMostMethodsListed));
  }
  return names;
}

bool IsListingOf(absl::string_view heading, absl::string_view method) {
  std::string plain;
  int depth = 0;
  for (const char character : heading.substr(0, heading.find('('))) {
    if (character == '[') ++depth;
    if (depth == 0) plain += character;
    if (character == ']') --depth;
  }
  return plain == method;
}

}  // namespace perflab::analyzer
