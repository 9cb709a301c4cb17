#pragma once

#include <string>
#include <vector>

#include "perflab/v1/matrix.pb.h"

namespace perflab::analyzer {

// Where a row changed, in words: "slower on 5 of 7 arm64 and 4 of 18 x64; faster on m1". It says
// "only" when the row is conclusive everywhere else.
std::string ScopeOf(const v1::Row& row,
                    const google::protobuf::RepeatedPtrField<v1::Platform>& platforms);

// Where a row has a verdict, which it must have somewhere: "on 5 of 7 arm64 and 4 of 18 x64".
std::string WhereVerdictHolds(const v1::Row& row,
                              const google::protobuf::RepeatedPtrField<v1::Platform>& platforms,
                              v1::Verdict verdict);

// "a", "a and b", "a, b and c". There must be one.
std::string JoinWithAnd(std::vector<std::string> items);

// Tells a platform from the others of a matrix: "ampere-1/clang".
std::string DisplayNameOf(const v1::Platform& platform);

}  // namespace perflab::analyzer
