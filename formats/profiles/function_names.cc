#include "formats/profiles/function_names.h"

#include <cxxabi.h>
#include <re2/re2.h>
#include <algorithm>
#include <memory>
#include <ranges>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/strip.h"
#include "formats/syntax/regex.h"

namespace perflab::profiles {
namespace {

constexpr absl::string_view kUnnamed = "unnamed code in ";

// Rust's older mangling is C++'s, with escapes for what that cannot spell.
std::string WithoutRustEscapes(std::string name) {
  static const RE2 hash("::h[0-9a-f]{16}$");
  if (!RE2::Replace(&name, hash, "")) return name;
  return absl::StrReplaceAll(name, {{"_$LT$", "<"},
                                    {"$LT$", "<"},
                                    {"$GT$", ">"},
                                    {"$RF$", "&"},
                                    {"$LP$", "("},
                                    {"$RP$", ")"},
                                    {"$C$", ","},
                                    {"$u20$", " "},
                                    {"_$u7b$", "{"},
                                    {"$u7b$", "{"},
                                    {"$u7d$", "}"},
                                    {"..", "::"}});
}

}  // namespace

std::string Demangled(const std::string& symbol) {
  if (!symbol.starts_with("_Z")) return symbol;
  const std::unique_ptr<char, decltype(&std::free)> plain(
      abi::__cxa_demangle(symbol.substr(0, symbol.find('@')).c_str(), nullptr, nullptr, nullptr),
      &std::free);
  return plain ? WithoutRustEscapes(plain.get()) : symbol;
}

std::string NameWithoutArguments(std::string name) {
  static const RE2 innermost(R"(<[^<>]*>|\([^()]*\))");
  for (int removed = 1; removed > 0;) removed = RE2::GlobalReplace(&name, innermost, "");
  // What stands before a space is a return type, and `::` is what an unnamed namespace leaves.
  name = name.substr(0, name.find(" ["));
  name = std::string(absl::StripSuffix(absl::StripAsciiWhitespace(name), " const"));
  if (!absl::StrContains(name, "operator")) name = name.substr(name.rfind(' ') + 1);
  return std::string(absl::StripPrefix(name, "::"));
}

std::string ShortFunctionName(const std::string& function) {
  constexpr size_t kShortEnough = 60;
  // A profile's .NET methods have neither, and their brackets are part of their names.
  if (function.size() <= kShortEnough || function.find_first_of("(:") == std::string::npos)
    return function;
  const std::string name = NameWithoutArguments(function);
  return name.empty() ? function : name;
}

std::string UnnamedCodeIn(absl::string_view object) {
  return absl::StrCat(kUnnamed, object.substr(object.rfind('/') + 1));
}

bool IsUnnamed(absl::string_view function) { return absl::StartsWith(function, kUnnamed); }

bool IsLibraryCode(absl::string_view function, absl::string_view object, absl::string_view file) {
  static const RE2 system_object(
      R"(^/(usr/)?(lib|lib64|bin|sbin)/|^\[|/(ld-|lib(c|m|stdc\+\+|c\+\+|c\+\+abi|gcc_s|pthread|benchmark|Catch2|jemalloc|tcmalloc)[.-])[^/]*$)");
  static const RE2 system_file(
      R"(^/usr/(include|lib|lib64|share|local/go|local/lib/python[0-9.]*)/|/include/c\+\+/|/lib/python[0-9.]+/|^/rustc/|/\.cargo/(registry|git)/|/pkg/mod/|^<frozen )");
  static const RE2 runtime(
      R"(^<?(std|core|alloc|__gnu_cxx|benchmark|Catch|criterion)::|^(runtime|testing|java|javax|jdk|sun|org\.openjdk\.jmh)\.|^<[^:]+ as (std|core|alloc)::|^operator (new|delete)|^__r(ust|dl)_|^<(built-in|method) |^_start$|^\(below main\)$)");
  // A harness's loop has the benchmark's own code inlined.
  static const RE2 loop(R"(BenchmarkFunction::model<|^criterion::bencher::\w*Bencher<M>::iter)");
  if (formats::Search(function, loop)) return false;
  // So has the caller of a std::function, which is how a server's handlers are often given.
  if (absl::StartsWith(function, "std::_Function_handler<") &&
      absl::StrContains(function, "{lambda") && absl::StrContains(function, "::_M_invoke("))
    return formats::Search(object, system_object);
  // A template's name starts with the type that it returns.
  const bool is_template = absl::StrContains(function, ">(");
  return formats::Search(object, system_object) || formats::Search(file, system_file) ||
         formats::Search(is_template ? NameWithoutArguments(std::string(function)) : function,
                         runtime);
}

bool IsAllocator(absl::string_view function) {
  static const RE2 allocator(
      R"(^(_*(GI_+)?(libc_|je_|tc_|mi_)?(malloc|calloc|realloc|c?free|memalign|aligned_alloc|posix_memalign)(@.*)?$|operator (new|delete)|__rust_\w*alloc|runtime\.(mallocgc|gcBgMarkWorker|bgsweep|bgscavenge|gcAssistAlloc|gcStart|wbBufFlush)))");
  return formats::Search(function, allocator);
}

bool IsHeapCall(absl::string_view function) {
  return function == "malloc" || function == "calloc" || function == "realloc" ||
         function == "aligned_alloc" || function == "posix_memalign";
}

bool IsWait(absl::string_view function) {
  static const RE2 wait(
      R"(^<built-in method (time\.sleep|select\.)|^<method '(acquire|poll|recv\w*)' of |^System\.Threading\.(Thread\.(Sleep|Join)|Monitor\.\w*Wait|WaitHandle\.Wait))");
  return formats::Search(function, wait);
}

bool IsWaitForChild(absl::string_view function) {
  static const RE2 wait(R"(_*(wait(3|4|pid|id)?|sigsuspend)(@.*)?)");
  return formats::Match(function, wait);
}

bool IsMemoryFill(absl::string_view function) {
  static const RE2 fill(R"(^_*mem(set|cpy|move)(_|@|$))");
  return formats::Search(function, fill);
}

bool IsHarnessWork(const Stack& stack) {
  static const RE2 own(
      R"(^benchmark::State::(Start|Finish|Pause|Resume)|Catch::Benchmark::Detail::(ChronometerModel|measure_environment|estimate_clock|warmup|analyse|bootstrap)|^criterion::(stats|measurement)::|^<method 'disable' of '_lsprof)");
  return std::ranges::any_of(stack, [](const auto& frame) { return formats::Search(frame, own); });
}

bool TrimToBenchmark(Stack& stack) {
  static const RE2 runner(
      R"(^(benchmark::(RunSpecifiedBenchmarks|internal::\w+::(Run|DoNIterations|DoOneRepetition))|Catch::RunContext::|Catch::Benchmark::(Detail::(run_|prepare)|ExecutionPlan)|__libc_start|\(below main\)|testing\.\(\*B\)\.runN|fixture\.(\S*\.)?runner$)|criterion::routine::|_jmhStub)");
  auto first = std::ranges::find_if(stack | std::views::reverse, [](const std::string& frame) {
                 return formats::Search(frame, runner);
               }).base();
  const bool found = first != stack.begin();
  while (first != stack.end() && IsUnnamed(*first)) ++first;
  stack.erase(stack.begin(), first == stack.end() ? first - 1 : first);
  return found;
}

}  // namespace perflab::profiles
