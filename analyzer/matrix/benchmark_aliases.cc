#include "analyzer/matrix/benchmark_aliases.h"

#include <algorithm>
#include <array>
#include <optional>

#include "absl/container/flat_hash_set.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "formats/readers/go_lines.h"
#include "formats/syntax/regex.h"

namespace perflab::analyzer {
namespace {

// Removes what a name picks up from a machine or a run, in the formats that start with `format`.
struct NameCleanup {
  absl::string_view format;
  LazyRE2 pattern;
  const char* replacement;
};

const auto& NameCleanups() {
  static const std::array<NameCleanup, 14> cleanups = {{
      // An object's address, as Python and Java print it.
      {"", {R"( at 0x[0-9a-fA-F]{6,})"}, ""},
      {"", {R"((\w)@[0-9a-f]{6,8}\b)"}, R"(\1)"},
      {"", {R"((localhost|127\.0\.0\.1):\d+)"}, R"(\1)"},
      // The temporary names of mktemp, Python and pytest.
      {"", {R"(([/\\]tmp)(?:\.\w{6,10}|[a-z\d_]{8})\b)"}, R"(\1)"},
      {"", {R"(pytest-of-[^/\\]+[/\\]pytest-\d+)"}, "pytest"},
      {"google-benchmark", {R"(/(min_time|min_warmup_time|iterations|repeats):[\d.]+)"}, ""},
      {"hyperfine", {R"(\\)"}, "/"},
      {"hyperfine", {R"((^|[\s'"=])(?:[A-Za-z]:|[.~])?/(?:[^\s'"]*/)?)"}, R"(\1)"},
      {"hyperfine", {R"(\.exe\b)"}, ""},
      {"pytest-benchmark", {R"(\\)"}, "/"},
      {"androidx",
       {R"((^|\.)(?:(?:EMULATOR|UNLOCKED|DEBUGGABLE|ENG-BUILD|LOW-BATTERY|CODE-COVERAGE|)"
        R"(SIMPLEPERF|ACTIVITY-MISSING|UNSUSTAINED-ACTIVITY-MISSING|NOT-AOT-COMPILED|)"
        R"(METHOD-TRACING-ENABLED|JIT-ENABLED)_)+)"},
       R"(\1)"},
      // Only its JSON puts strings in quotes.
      {"benchmarkdotnet", {"\""}, ""},
      {"dotnet-perf-lab", {"\""}, ""},
      // Its table shortens packages to their initials.
      {"jmh-text", {R"(^(?:[a-z]\.)+)"}, ""},
  }};
  return cleanups;
}

// These leave out a package, class, folder or test case, depending on what else ran.
bool MayShorten(absl::string_view format) {
  constexpr auto kFormats = std::to_array<absl::string_view>(
      {"benchmarkdotnet-csv", "benchmarkdotnet-markdown", "catch2", "catch2-console", "go",
       "jmh-text", "libtest", "pytest-benchmark", "vitest"});
  return std::ranges::count(kFormats, format) > 0;
}

bool IsGoName(absl::string_view name) {
  static const RE2 go_name(R"((?:\S*\.)?Benchmark(?:[^a-z\s]\S*)?)");
  return formats::Match(name, go_name);
}

// The "-8" that all of a side's Go benchmarks end in. If they differ, it was asked for with -cpu,
// or is a sub-benchmark's own.
absl::string_view GoCoreSuffix(const std::vector<ReportedName>& side) {
  constexpr int kMostCores = 512;
  std::optional<absl::string_view> shared;
  for (const ReportedName& reported : side) {
    if (!reported.measured || !IsGoName(reported.name)) continue;
    const absl::string_view suffix = formats::go::ProcessorSuffix(reported.name);
    if (shared.value_or(suffix) != suffix) return "";
    shared = suffix;
  }
  int negated = 0;
  return shared && absl::SimpleAtoi(*shared, &negated) && -negated <= kMostCores ? *shared : "";
}

std::string PortableName(const ReportedName& reported, absl::string_view go_suffix) {
  std::string name(!go_suffix.empty() && IsGoName(reported.name)
                       ? absl::StripSuffix(reported.name, go_suffix)
                       : reported.name);
  for (const NameCleanup& cleanup : NameCleanups()) {
    if (absl::StartsWith(reported.format, cleanup.format))
      RE2::GlobalReplace(&name, *cleanup.pattern, cleanup.replacement);
  }
  const std::string every_core = absl::StrCat("/threads:", reported.cores);
  if (absl::StartsWith(reported.format, "google-benchmark") && name.ends_with(every_core))
    name.replace(name.rfind(':'), std::string::npos, ":all");
  return name;
}

// What JMH's name would end in, had the run measured in further modes. Else empty.
std::string ModeEnding(const ReportedName& reported) {
  if (!absl::StartsWith(reported.format, "jmh") || reported.definition.empty()) return "";
  return absl::StrCat(": ", reported.definition.substr(0, reported.definition.find(' ')));
}

// Names that are taken for one benchmark.
struct AliasGroup {
  bool CanJoin(const AliasGroup& other) const {
    return std::ranges::none_of(
        sides, [&](size_t side) { return std::ranges::count(other.sides, side) > 0; });
  }

  std::vector<absl::string_view> names;
  std::vector<size_t> sides;
  std::string key;  // Without what the names picked up.
  bool may_be_short = false;
  std::string mode_ending;
};

class AliasFinder {
 public:
  explicit AliasFinder(std::span<const std::vector<ReportedName>> sides) {
    absl::flat_hash_map<absl::string_view, size_t> by_name;
    for (size_t side = 0; side < sides.size(); ++side) {
      const absl::string_view go_suffix = GoCoreSuffix(sides[side]);
      for (const ReportedName& reported : sides[side]) {
        const auto [entry, is_new] = by_name.try_emplace(reported.name, groups_.size());
        if (is_new) {
          groups_.push_back({.names = {reported.name},
                             .key = PortableName(reported, go_suffix),
                             .may_be_short = MayShorten(reported.format),
                             .mode_ending = ModeEnding(reported)});
        }
        groups_[entry->second].sides.push_back(side);
      }
    }
    // On one core Go adds nothing, so what looked like a count was the name's own.
    absl::flat_hash_set<std::string> keys;
    for (const AliasGroup& group : groups_) keys.insert(group.key);
    for (AliasGroup& group : groups_) {
      if (keys.contains(group.names[0])) group.key = std::string(group.names[0]);
    }
  }

  void JoinEqualKeys() {
    absl::flat_hash_map<std::string, std::vector<size_t>> by_key;
    for (size_t at = 0; at < groups_.size(); ++at) by_key[groups_[at].key].push_back(at);
    for (const auto& [key, members] : by_key) JoinAllOrNone(members);
    for (size_t at = 0; at < groups_.size(); ++at) {
      if (groups_[at].mode_ending.empty()) continue;
      const auto with_mode = by_key.find(groups_[at].key + groups_[at].mode_ending);
      if (with_mode == by_key.end()) continue;
      const size_t other = with_mode->second[0];
      JoinAllOrNone({std::min(at, other), std::max(at, other)});
    }
  }

  // "Join(N: 2)" is "App.Text.Join(N: 2)", unless another class has such a method too.
  void JoinEndings() {
    absl::flat_hash_map<std::string, std::vector<size_t>> by_ending;
    for (size_t at = 0; at < groups_.size(); ++at) {
      if (groups_[at].may_be_short && !groups_[at].names.empty())
        by_ending[groups_[at].key].push_back(at);
    }
    for (size_t at = 0; at < groups_.size() && !by_ending.empty(); ++at) {
      const absl::string_view key = groups_[at].key;
      const absl::string_view path = key.substr(0, key.find_first_of("(["));
      for (size_t mark = path.find_first_of("./:");
           mark != absl::string_view::npos && !groups_[at].names.empty();
           mark = path.find_first_of("./:", mark + 1)) {
        const auto shorter = by_ending.find(key.substr(mark + 1));
        if (shorter != by_ending.end()) shorter->second.push_back(at);
      }
    }
    std::vector<std::vector<size_t>> candidates;
    for (auto& [ending, members] : by_ending) {
      std::ranges::sort(members);
      if (members.size() > 1) candidates.push_back(std::move(members));
    }
    std::ranges::sort(candidates);
    for (const std::vector<size_t>& members : candidates) JoinAllOrNone(members);
  }

  absl::flat_hash_map<std::string, std::string> FirstNames() const {
    absl::flat_hash_map<std::string, std::string> first;
    for (const AliasGroup& group : groups_) {
      for (size_t at = 1; at < group.names.size(); ++at)
        first.emplace(group.names[at], group.names[0]);
    }
    return first;
  }

 private:
  // `members` are in order.
  void JoinAllOrNone(const std::vector<size_t>& members) {
    if (members.size() < 2) return;
    AliasGroup all{.key = groups_[members[0]].key};
    for (const size_t member : members) {
      const AliasGroup& one = groups_[member];
      if (!one.CanJoin(all)) return;
      all.names.insert(all.names.end(), one.names.begin(), one.names.end());
      all.sides.insert(all.sides.end(), one.sides.begin(), one.sides.end());
      all.may_be_short = all.may_be_short || one.may_be_short;
    }
    for (const size_t member : members) groups_[member] = {.key = all.key};
    groups_[members[0]] = std::move(all);
  }

  std::vector<AliasGroup> groups_;
};

}  // namespace

absl::flat_hash_map<std::string, std::string> FindBenchmarkAliases(
    std::span<const std::vector<ReportedName>> sides) {
  AliasFinder finder(sides);
  finder.JoinEqualKeys();
  finder.JoinEndings();
  return finder.FirstNames();
}

}  // namespace perflab::analyzer
