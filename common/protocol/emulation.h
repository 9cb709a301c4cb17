// Keeps an emulated platform from passing for the real one.
#pragma once

#include "absl/strings/str_cat.h"
#include "perflab/v1/lab.pb.h"

namespace perflab::protocol {

// Also writes it into the system's name, which every table shows.
inline void MarkEmulated(const std::string& how, v1::Facts& facts) {
  if (!facts.emulation().empty()) return;
  facts.set_emulation(how);
  absl::StrAppend(facts.mutable_os_version(), " (emulated: ", how, ")");
}

// Marks `facts` if their hardware cannot run their architecture itself.
inline void MarkIfArchIsEmulated(v1::Facts& facts) {
  const std::string& machine = facts.machine_arch();
  const bool native = machine.empty() || facts.arch() == machine ||
                      (facts.arch() == "x86" && machine == "x64") ||
                      (facts.arch() == "arm" && machine == "arm64");
  if (!native) MarkEmulated(absl::StrCat(facts.arch(), " on ", machine), facts);
}

}  // namespace perflab::protocol
