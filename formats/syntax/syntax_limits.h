// Limits on the text of one file. docs/reference/formats.md lists these for users.
#pragma once

#include <cstddef>

namespace perflab::formats {

constexpr int kMaxNesting = 200;  // Of JSON and XML.
constexpr size_t kMaxWarningsPerFile = 10;

}  // namespace perflab::formats
