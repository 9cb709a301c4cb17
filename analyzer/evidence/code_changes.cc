#include "analyzer/evidence/code_changes.h"

#include <algorithm>
#include "common/status/status.h"
#include "model/inspection_files.h"

namespace perflab::analyzer {
namespace {

constexpr size_t kMostFunctionsDisassembled = 4;
constexpr int kMostRoutinesKept = 10;
constexpr int kMostLinesKept = 120;

void AddCodeDiff(v1::CodeDiff code, v1::Evidence& evidence) {
  if (evidence.code_size() == kMostRoutinesKept) return;
  code.set_function(Clipped(code.function()));
  if (const int more = code.lines_size() - kMostLinesKept; more > 0) {
    code.mutable_lines()->DeleteSubrange(kMostLinesKept, more);
    code.add_lines(absl::StrCat("@@ ", more, " more lines @@"));
    if (!code.executed().empty()) code.mutable_executed()->Truncate(kMostLinesKept);
  }
  for (std::string& line : *code.mutable_lines()) line = Clipped(line);
  *evidence.add_code() = std::move(code);
}

void AddChangedFirst(std::vector<v1::CodeDiff> all, v1::Evidence& evidence) {
  std::ranges::stable_partition(all, [](const auto& code) { return !code.lines().empty(); });
  for (v1::CodeDiff& code : all) AddCodeDiff(std::move(code), evidence);
}

// Empty unless the tool listed something on both sides.
std::vector<v1::CodeDiff> DiffToolListings(const BySide<InspectionFiles>& sides,
                                           absl::string_view tool) {
  const std::vector<Routine> base = sides[kBase].ListingOf(tool);
  const std::vector<Routine> diff = sides[kDiff].ListingOf(tool);
  return base.empty() || diff.empty() ? std::vector<v1::CodeDiff>() : DiffListings(base, diff);
}

// True if a commit can change the runtime, as when that is what the project builds.
bool MayChangeRuntime(const v1::ProjectConfig& config) {
  const auto is_built = [](const auto& owner) {
    return owner.runtime().find_first_of("{/") != std::string::npos;
  };
  return std::ranges::any_of(config.suites(), is_built) ||
         std::ranges::any_of(config.configurations(), is_built);
}

// Null unless it is native code of the project's.
const profiles::Profile::Function* NativeFunction(const profiles::Profile& profile,
                                                  const std::string& name) {
  const auto found = profile.functions.find(name);
  if (found == profile.functions.end()) return nullptr;
  const profiles::Profile::Function& function = found->second;
  return function.library || function.symbol.empty() || function.object.empty() ? nullptr
                                                                                : &function;
}

}  // namespace

absl::StatusOr<Disassembly> AddMachineCode(std::vector<std::string> grew,
                                           const ProfilePair& compared,
                                           const BySide<CountedProfile>* counted,
                                           Inspector& inspector, v1::Evidence& evidence) {
  if (grew.empty())
    std::ranges::transform(BusiestFunctions(compared), std::back_inserter(grew),
                           &v1::Evidence::Count::name);
  std::erase_if(grew, [&](const std::string& name) {
    return std::ranges::none_of(compared.profiles,
                                [&](auto& one) { return NativeFunction(one, name); });
  });
  grew.resize(std::min(grew.size(), kMostFunctionsDisassembled));
  v1::Inspection inspection;
  std::map<std::pair<std::string, size_t>, std::string> tools;
  for (const std::string& name : grew) {
    for (const size_t side : {kBase, kDiff}) {
      const profiles::Profile::Function* function = NativeFunction(compared.profiles[side], name);
      if (function == nullptr) continue;
      tools[{name, side}] = absl::StrCat(model::kObjdumpTool, inspection.symbols_size());
      v1::Inspection::Symbol& symbol = *inspection.add_symbols();
      symbol.set_arm(static_cast<uint32_t>(side));
      symbol.set_file(function->object);
      symbol.set_name(function->symbol);
    }
  }
  Disassembly disassembly;
  if (tools.empty()) return disassembly;
  ASSIGN_OR_RETURN(const BySide<InspectionFiles> sides, inspector.Inspect(inspection));
  inspector.NoteError(sides, tools.begin()->second,
                      "disassembly, which needs objdump from binutils");
  const profiles::Profile none;
  BySide<const profiles::Profile*> executed = {&none, &none};
  if (counted != nullptr) executed = {&(*counted)[kBase].profile, &(*counted)[kDiff].profile};
  for (const std::string& name : grew) {
    BySide<Routine> code;
    for (const size_t side : {kBase, kDiff}) {
      std::vector<Routine> listed = sides[side].ListingOf(tools[{name, side}]);
      if (!listed.empty()) code[side] = std::move(listed.front());
    }
    if (code[kBase].lines.empty() && code[kDiff].lines.empty()) continue;
    AddCodeDiff(HottestChanges(name, code, executed, compared.sign), evidence);
    disassembly[name] = std::move(code);
  }
  return disassembly;
}

absl::Status AddJitListings(const BySide<InspectionFiles>& sides, const Timings& timings,
                            Inspector& inspector, v1::Evidence& evidence) {
  std::optional<DotnetProfile> base = sides[kBase].EventPipeProfile();
  std::optional<DotnetProfile> diff = sides[kDiff].EventPipeProfile();
  if (!base || !diff) return absl::OkStatus();
  base->time = timings.time[kBase];
  diff->time = timings.time[kDiff];
  const Counts named(evidence.functions().begin(), evidence.functions().end());
  for (const std::string& note : InliningNotes(*diff, named)) evidence.add_notes(Clipped(note));
  const std::vector<std::string> methods =
      MethodsToList(*base, *diff, MayChangeRuntime(inspector.config()));
  if (methods.empty()) return absl::OkStatus();
  v1::Inspection inspection;
  for (const size_t side : {kBase, kDiff}) {
    for (const std::string& method : methods) {
      v1::Inspection::Symbol& symbol = *inspection.add_symbols();
      symbol.set_arm(static_cast<uint32_t>(side));
      symbol.set_name(method);
    }
  }
  ASSIGN_OR_RETURN(const BySide<InspectionFiles> listed, inspector.Inspect(inspection));
  inspector.NoteError(listed, model::kJitTool, "listing from the JIT");
  std::vector<v1::CodeDiff> all = DiffToolListings(listed, model::kJitTool);
  const auto rank = [&](const v1::CodeDiff& code) {
    return std::ranges::find_if(
        methods, [&](const std::string& method) { return IsListingOf(code.function(), method); });
  };
  std::ranges::stable_sort(all, std::less<>(), rank);
  AddChangedFirst(std::move(all), evidence);
  return absl::OkStatus();
}

void AddSuiteListings(const BySide<InspectionFiles>& sides, Inspector& inspector,
                      v1::Evidence& evidence) {
  inspector.NoteError(sides, model::kTraceTool, "trace");
  inspector.NoteError(sides, model::kDisassembleTool, "listing from the suite");
  AddChangedFirst(DiffToolListings(sides, model::kDisassembleTool), evidence);
}

}  // namespace perflab::analyzer
