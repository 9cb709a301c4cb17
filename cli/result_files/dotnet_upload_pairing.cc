#include "cli/result_files/dotnet_upload_pairing.h"

#include <algorithm>
#include <array>
#include <map>
#include <set>
#include <tuple>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"

namespace perflab::cli {
namespace {

using NameParts = std::vector<std::string>;

struct MachineKey {
  NameParts path;
  std::array<std::string, 4> facts;  // In the order in which they are added to a name.

  auto operator<=>(const MachineKey&) const = default;
};

MachineKey OwnerKey(const UploadedFile& file) {
  const formats::Facts& facts = file.results.facts;
  return {file.origin.owner, {facts.arch, facts.os_version, facts.processor, facts.host}};
}

// What one uploader sent from machines that state the same facts.
struct OwnersFiles {
  std::map<std::pair<size_t, std::string>, const NameParts*> tags_by_benchmark;
  std::set<std::string> devices;
  bool several_machines = false;
};

std::vector<MachineKey> MachineKeys(const std::vector<UploadedFile>& files) {
  std::map<MachineKey, OwnersFiles> owners;
  for (const UploadedFile& file : files) {
    OwnersFiles& owner = owners[OwnerKey(file)];
    const std::string& benchmark = file.results.measurements.front().benchmark;
    const NameParts& tags =
        *owner.tags_by_benchmark.try_emplace({file.side, benchmark}, &file.origin.tags)
             .first->second;
    if (file.origin.owner.empty() || tags != file.origin.tags) owner.several_machines = true;
    if (!file.origin.device.empty()) owner.devices.insert(file.origin.device);
  }
  std::vector<MachineKey> keys;
  for (const UploadedFile& file : files) {
    MachineKey& key = keys.emplace_back(OwnerKey(file));
    const OwnersFiles& owner = owners[key];
    if (owner.several_machines) {
      key.path.insert(key.path.end(), file.origin.tags.begin(), file.origin.tags.end());
    } else if (owner.devices.size() == 1) {
      key.path.push_back(*owner.devices.begin());
    }
  }
  return keys;
}

// How many folders lie above every uploader and device, and so tell none apart.
size_t SharedFolders(const std::vector<UploadedFile>& files) {
  const auto path_of = [](const UploadedFile& file) -> const NameParts& {
    return file.origin.owner.empty() ? file.origin.tags : file.origin.owner;
  };
  size_t shared = 0;
  while (std::ranges::all_of(files, [&](const UploadedFile& file) {
    return shared + 1 < path_of(file).size() && path_of(file)[shared] == path_of(files[0])[shared];
  })) {
    ++shared;
  }
  return shared;
}

void AppendWords(std::string& name, absl::string_view words) {
  for (const absl::string_view word :
       absl::StrSplit(words, absl::ByAnyChar(" ,|"), absl::SkipEmpty())) {
    absl::StrAppend(&name, name.empty() ? "" : "-", absl::AsciiStrToLower(word));
  }
}

// Appends a fact to a name only if it tells machines of that name apart.
void MakeNamesUnique(std::map<MachineKey, std::string>& names) {
  for (size_t fact = 0; fact < MachineKey().facts.size(); ++fact) {
    std::map<std::string, std::set<std::string>> stated;
    for (const auto& [key, name] : names) stated[name].insert(key.facts[fact]);
    for (auto& [key, name] : names) {
      if (name.empty() || stated[name].size() > 1) AppendWords(name, key.facts[fact]);
    }
  }
  std::set<std::string> taken;
  for (auto& [key, name] : names) {
    const std::string wanted = name;
    for (int number = 2; !taken.insert(name).second; ++number)
      name = absl::StrCat(wanted, "-", number);
  }
}

void KeepMarked(std::vector<UploadedFile>& files, const std::vector<bool>& marked) {
  std::vector<UploadedFile> kept;
  for (size_t at = 0; at < files.size(); ++at) {
    if (marked[at]) kept.push_back(std::move(files[at]));
  }
  files = std::move(kept);
}

}  // namespace

bool NamesVersion(absl::string_view text, absl::string_view version) {
  const std::string whole = formats::DotNetVersionNamed(text);
  return whole.empty() ? absl::EndsWithIgnoreCase(version, text) : whole == version;
}

void NameMachines(std::vector<UploadedFile>& files) {
  if (files.empty()) return;
  const std::vector<MachineKey> keys = MachineKeys(files);
  const size_t shared = SharedFolders(files);
  std::map<MachineKey, std::string> names;
  for (const MachineKey& key : keys) {
    const auto [entry, is_new] = names.try_emplace(key);
    for (size_t at = shared; is_new && at < key.path.size(); ++at)
      AppendWords(entry->second, key.path[at]);
  }
  MakeNamesUnique(names);
  for (size_t at = 0; at < files.size(); ++at) files[at].machine = names[keys[at]];
}

void DropRepeatedFiles(std::vector<UploadedFile>& files) {
  std::map<std::tuple<std::string, size_t, std::string>, std::vector<const UploadedFile*>> seen;
  std::vector<bool> is_first;
  for (const UploadedFile& file : files) {
    auto& alike = seen[{file.machine, file.side, file.results.measurements.front().benchmark}];
    is_first.push_back(std::ranges::none_of(alike, [&](const UploadedFile* earlier) {
      return earlier->results.measurements == file.results.measurements;
    }));
    alike.push_back(&file);
  }
  KeepMarked(files, is_first);
}

void KeepNewestReports(std::vector<UploadedFile>& files) {
  std::map<std::tuple<std::string, size_t, std::string>, size_t> newest;
  std::vector<bool> is_newest(files.size(), true);
  for (size_t at = 0; at < files.size(); ++at) {
    const UploadedFile& file = files[at];
    if (file.reported_class.empty()) continue;
    const auto [entry, is_new] =
        newest.try_emplace({file.machine, file.side, file.reported_class}, at);
    if (is_new) continue;
    size_t& newest_at = entry->second;
    if (file.harness_version < files[newest_at].harness_version) {
      is_newest[at] = false;
    } else {
      is_newest[newest_at] = false;
      newest_at = at;
    }
  }
  KeepMarked(files, is_newest);
}

}  // namespace perflab::cli
