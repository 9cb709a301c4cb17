// The records of the releases: one folder each, in releases/.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "tests/end_to_end/world.h"

namespace perflab::test {

// Never empty, and in the order of their names.
std::vector<std::filesystem::path> Releases();

// Of a folder, in order.
std::vector<std::filesystem::path> FilesIn(const std::filesystem::path& folder);

// Those that are not empty.
std::vector<std::string> LinesOf(const std::filesystem::path& file);

// Makes lab/, backup/ and agents/ in the world's home, as the release left them.
void Unpack(const std::filesystem::path& release, const World& world);

// Also makes anew, under the release's names, what the archive leaves out: certificates, the
// tokens of the lab and its agents, and the repository that the lab watches.
void UnpackForUse(const std::filesystem::path& release, const World& world);

}  // namespace perflab::test
