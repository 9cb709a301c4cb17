#include "config/machine_selector.h"

#include <algorithm>
#include <optional>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "common/status/status.h"
#include "common/text/escape.h"
#include "common/text/glob.h"
#include "formats/core/platform_names.h"

namespace perflab::config {
namespace {

constexpr size_t kLongestSelector = 4096;

std::optional<std::string> ValueOf(const std::string& key, const v1::Machine& machine) {
  if (key == "name" || key == "machine") return machine.name();
  if (key == "os") return machine.facts().os();
  if (key == "os_version") return machine.facts().os_version();
  if (key == "arch") return machine.facts().arch();
  if (key == "processor") return machine.facts().processor();
  if (key == "host") return machine.facts().host();
  if (key == "emulated" && !machine.facts().emulation().empty()) return machine.facts().emulation();
  for (const auto* labels : {&machine.assigned_labels(), &machine.labels()}) {
    for (const auto& [label, value] : *labels) {
      if (absl::EqualsIgnoreCase(label, key)) return value;
    }
  }
  return std::nullopt;
}

std::string Canonical(const std::string& key, absl::string_view value) {
  if (key == "arch") return formats::NormaliseArch(value);
  // Only other names of a whole family: "os=ubuntu" must not come to mean every Linux.
  if (key == "os" && absl::EqualsIgnoreCase(value, "darwin")) return "macos";
  return std::string(value);
}

}  // namespace

absl::StatusOr<MachineSelector> MachineSelector::Parse(absl::string_view text) {
  if (text.size() > kLongestSelector) {
    return BadInput("a selector may have at most ", kLongestSelector, " characters");
  }
  MachineSelector selector;
  for (const absl::string_view written : absl::StrSplit(text, ',', absl::SkipWhitespace())) {
    const size_t equals = written.find('=');
    const bool bare = equals == absl::string_view::npos;
    absl::string_view key = absl::StripAsciiWhitespace(written.substr(0, equals));
    Term term;
    term.negated = bare ? absl::ConsumePrefix(&key, "!") : absl::ConsumeSuffix(&key, "!");
    term.key = absl::AsciiStrToLower(absl::StripAsciiWhitespace(key));
    const absl::string_view values = bare ? "" : written.substr(equals + 1);
    for (const absl::string_view value : absl::StrSplit(values, '|', absl::SkipWhitespace())) {
      term.values.push_back(Canonical(term.key, absl::StripAsciiWhitespace(value)));
    }
    if (term.key.empty() || (!bare && term.values.empty()) || absl::StrContains(values, '=')) {
      return BadInput("cannot read ", text::Quoted(written), " in the selector ",
                      text::Quoted(text), "; write it like \"arch=arm64,os!=windows,ampere\"");
    }
    selector.terms_.push_back(std::move(term));
  }
  return selector;
}

bool MachineSelector::Holds(const Term& term, const v1::Machine& machine) {
  const std::optional<std::string> value = ValueOf(term.key, machine);
  if (term.values.empty()) return value || text::GlobMatches(term.key, machine.name());
  return value && text::PassesFilter(term.values, *value);
}

bool MachineSelector::Matches(const v1::Machine& machine) const {
  return std::ranges::all_of(
      terms_, [&](const Term& term) { return Holds(term, machine) != term.negated; });
}

}  // namespace perflab::config
