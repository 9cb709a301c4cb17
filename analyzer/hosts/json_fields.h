// Reads fields of JSON that may lack them.
#pragma once

#include <nlohmann/json.hpp>

#include "absl/time/time.h"

namespace perflab::analyzer {

using Json = nlohmann::json;

// Each reads what is at a JSON pointer such as "/head/sha". Where there is nothing of that type,
// they give "", 0, false and the infinite past.
std::string TextAt(const Json& json, const char* pointer);
uint64_t NumberAt(const Json& json, const char* pointer);
bool FlagAt(const Json& json, const char* pointer);
absl::Time TimeAt(const Json& json, const char* pointer);

}  // namespace perflab::analyzer
