#include "analyzer/evidence/function_renames.h"

#include <re2/re2.h>
#include <set>
#include <utility>
#include "formats/profiles/function_names.h"

namespace perflab::analyzer {
namespace {

using Names = std::set<std::string>;

// The functions, each of only one side, that a rule takes for the same.
struct Candidates {
  std::vector<std::string> old_names;
  std::vector<std::string> new_names;
};

std::string WithoutVersions(std::string name) {
  static const RE2 version(R"(\bv\d+::| \[clone [^\]]*\]|\.(constprop|isra|part|llvm)\.\d+)");
  RE2::GlobalReplace(&name, version, "");
  return name;
}

// "Type::Method" or "Type.method".
std::string LastTwoParts(std::string name) {
  static const RE2 last(R"(([^.:]+(?:\.|::)[^.:]+)$)");
  name = profiles::NameWithoutArguments(WithoutVersions(std::move(name)));
  RE2::PartialMatch(std::string(name), last, &name);
  return name;
}

std::string LastPart(std::string name) {
  name = LastTwoParts(std::move(name));
  return name.substr(name.find_last_of(".:") + 1);
}

Names OwnFunctions(const profiles::Profile& profile) {
  Names names;
  for (const auto& [stack, costs] : profile.stacks) {
    for (const std::string& function : stack) {
      if (!profile.IsLibrary(function)) names.insert(function);
    }
  }
  return names;
}

template <typename Value>
void RenameLocations(const std::map<std::string, std::string>& renames,
                     std::map<profiles::CodeLocation, Value>& locations) {
  for (auto& [key, value] : std::exchange(locations, {})) {
    profiles::CodeLocation location = key;
    if (renames.contains(location.function)) location.function = renames.at(location.function);
    locations[location] += value;
  }
}

}  // namespace

void ApplyFunctionRenames(profiles::Profile& base, const profiles::Profile& diff) {
  Names gone = OwnFunctions(base);
  Names fresh = OwnFunctions(diff);
  std::erase_if(gone, [&](const std::string& name) { return fresh.erase(name) > 0; });
  std::map<std::string, std::string> renames;
  // A function that ran on one side only may still be in both programs, so the loosest rule waits
  // for a sign that its module has gone.
  for (const auto key_of : {WithoutVersions, LastTwoParts, LastPart}) {
    if (key_of == LastPart && renames.empty()) break;
    std::map<std::string, Candidates> by_key;
    for (const std::string& name : gone) by_key[key_of(name)].old_names.push_back(name);
    for (const std::string& name : fresh) by_key[key_of(name)].new_names.push_back(name);
    for (const auto& [key, names] : by_key) {
      if (key.empty() || names.old_names.size() != 1 || names.new_names.size() != 1) continue;
      renames[names.old_names.front()] = names.new_names.front();
      gone.erase(names.old_names.front());
      fresh.erase(names.new_names.front());
    }
  }
  for (const auto& [before, after] : renames) base.functions[after] = base.functions[before];
  for (auto& [key, costs] : std::exchange(base.stacks, {})) {
    profiles::Stack stack = key;
    for (std::string& function : stack) {
      if (renames.contains(function)) function = renames[function];
    }
    base.stacks[stack] += costs;
  }
  RenameLocations(renames, base.locations);
  RenameLocations(renames, base.executed);
}

}  // namespace perflab::analyzer
