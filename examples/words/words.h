// A small text library, to have something to measure.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace words {

uint64_t Checksum(std::string_view text);

size_t CountLines(std::string_view text);

// `dictionary` must be sorted.
bool IsKnown(const std::vector<std::string>& dictionary, std::string_view word);

}  // namespace words
