#include "absl/strings/str_join.h"
#include "analyzer/evidence/assembly_listing.h"
#include "analyzer/report/evidence_report.h"
#include "cli/command_line/console.h"
#include "cli/commands/commands.h"
#include "common/system/exit_code.h"
#include "common/system/files.h"
#include "formats/syntax/source.h"

namespace perflab::cli {
namespace {

constexpr uint64_t kLargestListing = 256 * system::kMiB;

absl::StatusOr<std::vector<analyzer::Routine>> LoadListing(const std::string& path) {
  ASSIGN_OR_RETURN(std::string bytes, system::ReadFile(path, kLargestListing));
  const formats::Source source(path, bytes);
  RETURN_IF_ERROR(source.status());
  std::vector<analyzer::Routine> routines = analyzer::ParseListing(source.text());
  if (routines.empty())
    return BadInput(path,
                    " holds no code; give what objdump -d or BenchmarkDotNet's disassembler wrote");
  return routines;
}

class ListingsCommand : public Command {
 public:
  Usage Describe() override {
    return {"listings",
            "Compare two listings of machine code, whatever their addresses",
            {"perflab listings --base before.asm --diff after.asm"},
            Flags{{"-b,--base", "FILE", "From objdump -d, or BenchmarkDotNet's disassembler",
                   &base_, Presence::kRequired},
                  {"-d,--diff", "FILE", "Likewise", &diff_, Presence::kRequired}} +
                format_.flags()};
  }

  absl::StatusOr<int> Run() override {
    ASSIGN_OR_RETURN(const output::Destination destination, format_.Destination());
    ASSIGN_OR_RETURN(const auto base, LoadListing(base_));
    ASSIGN_OR_RETURN(const auto diff, LoadListing(diff_));
    const std::vector<v1::CodeDiff> code = analyzer::DiffListings(base, diff);
    if (destination.for_people()) {
      output::Page page = destination.NewPage();
      analyzer::WriteCodeDiffs(code, SIZE_MAX, page);
      return kExitDone;
    }
    output::Sheet sheet(
        destination,
        {{"function"}, {"same"}, {"base_instructions"}, {"diff_instructions"}, {"changes"}});
    for (const v1::CodeDiff& one : code) {
      sheet.Add({{one.function()},
                 {one.lines().empty()},
                 {uint64_t{one.base_length()}},
                 {uint64_t{one.diff_length()}},
                 {absl::StrJoin(one.lines(), "\n")}});
    }
    sheet.Finish();
    return kExitDone;
  }

 private:
  FormatFlag format_;
  std::string base_;
  std::string diff_;
};

}  // namespace

std::unique_ptr<Command> NewListings() { return std::make_unique<ListingsCommand>(); }

}  // namespace perflab::cli
