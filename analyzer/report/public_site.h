#pragma once

#include <string>

namespace perflab::analyzer {

// How the readers of a report reach the lab's pages.
struct PublicSite {
  std::string url;    // Ends in a slash. Empty if it is not known, and reports then have no links.
  bool open = false;  // Anybody who reaches it may read.
};

}  // namespace perflab::analyzer
