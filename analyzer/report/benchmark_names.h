// The parts of a benchmark's name, by the customs of the common harnesses.
#pragma once

#include <string>

namespace perflab::analyzer {

// "System.Tests.Perf_Uri" for "System.Tests.Perf_Uri.Ctor(size: 1.5)". Empty if there is none.
std::string ClassOf(const std::string& benchmark);

// "System.Text" for "System.Text.Perf_Encoding.GetBytes(size: 16)"; a Go benchmark's package; what
// precedes the last "::". Empty if the name has none.
std::string NamespaceOf(const std::string& benchmark);

// "Perf_Uri" for "Perf_Uri.Ctor(size: 1)", and "sort" for "BM_sort_ints" and "sort(8)".
std::string FamilyOf(const std::string& benchmark);

}  // namespace perflab::analyzer
