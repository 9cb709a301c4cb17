#include "cli/result_files/folder_pairing.h"

#include <algorithm>
#include <map>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/strip.h"
#include "formats/core/path_rules.h"

namespace perflab::cli {
namespace {

// No file name holds it.
constexpr const char* kPlaceholder = "/";
constexpr const char* kSeparators = "-_. ";

// One way to read a name: as `pattern` with a side's text at each placeholder.
struct NameReading {
  std::string pattern;
  size_t side = 0;
  size_t length = 0;
};

std::vector<NameReading> NameReadingsOf(const std::string& entry,
                                        const std::vector<std::string>& texts) {
  // One machine may send a zip of one side and a folder of the other.
  const std::string name(formats::WithoutArchiveEnding(absl::StripSuffix(entry, ".gz")));
  std::vector<NameReading> readings;
  for (size_t side = 0; side < texts.size(); ++side) {
    const std::string& text = texts[side];
    for (size_t at = name.find(text); at != std::string::npos; at = name.find(text, at + 1)) {
      readings.push_back(
          {absl::StrCat(name.substr(0, at), kPlaceholder, name.substr(at + text.size())), side,
           text.size()});
    }
    if (name.find(text) != name.rfind(text)) {
      readings.push_back({absl::StrReplaceAll(name, {{text, kPlaceholder}}), side, text.size()});
    }
  }
  return readings;
}

std::string MachineOf(std::string pattern) {
  for (size_t at = pattern.find(kPlaceholder); at != std::string::npos;
       at = pattern.find(kPlaceholder)) {
    const bool after_separator = at > 0 && pattern.find_first_of(kSeparators, at - 1) == at - 1;
    if (after_separator) {
      pattern.erase(at - 1, 2);
    } else {
      pattern.erase(at, 1);
    }
  }
  return pattern.erase(0, pattern.find_first_not_of(kSeparators));
}

}  // namespace

std::vector<PairedEntry> PairEntries(const std::set<std::string>& names,
                                     const std::vector<std::string>& texts) {
  std::map<std::string, std::set<size_t>> sides_by_pattern;
  for (const std::string& name : names) {
    for (const NameReading& reading : NameReadingsOf(name, texts))
      sides_by_pattern[reading.pattern].insert(reading.side);
  }
  std::vector<PairedEntry> entries;
  std::map<std::string, std::set<std::string>> patterns_by_machine;
  for (const std::string& name : names) {
    std::vector<NameReading> readings = NameReadingsOf(name, texts);
    if (readings.empty()) continue;
    // The most partners, then the longest text ("v1.1" is not "v1"), then the last place.
    std::ranges::reverse(readings);
    const NameReading best =
        std::ranges::max(readings, std::less<>(), [&](const NameReading& reading) {
          return std::pair(sides_by_pattern[reading.pattern].size(), reading.length);
        });
    entries.push_back({name, best.pattern, best.side, sides_by_pattern[best.pattern].size() > 1});
    patterns_by_machine[MachineOf(best.pattern)].insert(best.pattern);
  }
  for (PairedEntry& entry : entries) {
    const std::string machine = MachineOf(entry.machine);
    entry.machine = patterns_by_machine[machine].size() == 1
                        ? machine
                        : absl::StrReplaceAll(entry.machine, {{kPlaceholder, "*"}});
  }
  return entries;
}

}  // namespace perflab::cli
