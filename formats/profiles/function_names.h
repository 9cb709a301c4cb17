// What the names of functions and files tell. No I/O.
#pragma once

#include <string>

#include "absl/strings/string_view.h"
#include "formats/profiles/profile.h"

namespace perflab::profiles {

// A linker's symbol as it is written in the source, and the same in every build.
std::string Demangled(const std::string& symbol);

// Without template arguments and parameters.
std::string NameWithoutArguments(std::string name);

// The same, where they would fill a page.
std::string ShortFunctionName(const std::string& function);

// For code that has no symbol. An address differs from one build to the next.
std::string UnnamedCodeIn(absl::string_view object);
bool IsUnnamed(absl::string_view function);

// True for code of the system, of a language's runtime or of a harness. Paths may be empty.
bool IsLibraryCode(absl::string_view function, absl::string_view object, absl::string_view file);

bool IsAllocator(absl::string_view function);
// True if calling it, once, makes one allocation.
bool IsHeapCall(absl::string_view function);
bool IsWait(absl::string_view function);
bool IsWaitForChild(absl::string_view function);
// Such as memset, which follows many an allocation.
bool IsMemoryFill(absl::string_view function);

// True if the stack is a harness's reading of its clock, or its statistics.
bool IsHarnessWork(const Stack& stack);

// Cuts off the frames that lead to the benchmark. False if there are none, as in another thread.
bool TrimToBenchmark(Stack& stack);

}  // namespace perflab::profiles
