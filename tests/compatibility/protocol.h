// The API as lines of text, each of which somebody may rely on. A compatible change only adds
// lines.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace perflab::test {

// Of the perflab/v1/*.proto files under `folder`, which protoc compiles.
std::vector<std::string> ProtocolLines(const std::filesystem::path& folder);

// Those of `released` that `today` lacks.
std::vector<std::string> LostLines(std::vector<std::string> released,
                                   const std::vector<std::string>& today);

}  // namespace perflab::test
