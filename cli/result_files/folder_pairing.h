// Tells from their names which entries of a folder are the sides of one machine. No I/O.
#pragma once

#include <set>
#include <string>
#include <vector>

namespace perflab::cli {

struct PairedEntry {
  std::string name;
  std::string machine;
  size_t side = 0;  // Index into `texts`.
  bool has_partner = false;

  bool operator==(const PairedEntry&) const = default;
};

// Two names are partners if one becomes the other when one side's text is replaced with another's.
// A name that holds a side's text and has no partner is a machine that lacks the other sides.
// Names without any of the texts are left out.
std::vector<PairedEntry> PairEntries(const std::set<std::string>& names,
                                     const std::vector<std::string>& texts);

}  // namespace perflab::cli
