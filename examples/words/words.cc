#include "words.h"

#include <algorithm>

namespace words {

uint64_t Checksum(std::string_view text) {
  uint64_t sum = 0;
  for (const char letter : text) sum = sum * 1000003 + static_cast<unsigned char>(letter);
  return sum;
}

size_t CountLines(std::string_view text) {
  size_t lines = 0;
  for (size_t at = text.find('\n'); at != std::string_view::npos; at = text.find('\n', at + 1)) {
    ++lines;
  }
  return lines;
}

bool IsKnown(const std::vector<std::string>& dictionary, std::string_view word) {
  return std::ranges::binary_search(dictionary, word);
}

}  // namespace words
