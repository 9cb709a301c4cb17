#include "analyzer/evidence/function_renames.h"

#include <re2/re2.h>
#include <set>
#include "formats/profiles/function_names.h"

namespace perflab::analyzer {
namespace {

using Names = std::set<std::string>;

std::string WithoutVersions(std::string name) {
  static const RE2 passing(R"(\bv\d+::| \[clone [^\]]*\]|\.(constprop|isra|part|llvm)\.\d+)");
  RE2::GlobalReplace(&name, passing, "");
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
void RenamePlaces(const std::map<std::string, std::string>& renames,
                  std::map<profiles::CodeLocation, Value>& locations) {
  for (auto& [key, value] : std::exchange(locations, {})) {
    profiles::CodeLocation place = key;
    if (renames.contains(place.function)) place.function = renames.at(place.function);
    locations[place] += value;
  }
}

}  // namespace

void FollowRenames(profiles::Profile& base, const profiles::Profile& diff) {
  Names gone = OwnFunctions(base);
  Names fresh = OwnFunctions(diff);
  std::erase_if(gone, [&](const std::string& name) { return fresh.erase(name) > 0; });
  std::map<std::string, std::string> renames;
  // A function that ran on one side only may still be in both programs, so the loosest rule waits
  // for a sign that its module has gone.
  for (const auto key_of : {WithoutVersions, LastTwoParts, LastPart}) {
    if (key_of == LastPart && renames.empty()) break;
    std::map<std::string, std::array<std::vector<std::string>, 2>> by_key;
    for (const std::string& name : gone) by_key[key_of(name)][0].push_back(name);
    for (const std::string& name : fresh) by_key[key_of(name)][1].push_back(name);
    for (const auto& [key, names] : by_key) {
      if (key.empty() || names[0].size() != 1 || names[1].size() != 1) continue;
      renames[names[0].front()] = names[1].front();
      gone.erase(names[0].front());
      fresh.erase(names[1].front());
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
  RenamePlaces(renames, base.locations);
  RenamePlaces(renames, base.executed);
}

}  // namespace perflab::analyzer
