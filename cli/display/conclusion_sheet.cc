#include "cli/display/conclusion_sheet.h"

#include <algorithm>
#include "model/display_text.h"

namespace perflab::cli {
namespace {

void WriteChangeRows(const v1::Investigation& ended, const output::Destination& destination) {
  output::Sheet sheet(destination, {{"culprit"},
                                    {"first_revision"},
                                    {"last_revision"},
                                    {"ratio"},
                                    {"benchmark"},
                                    {"metric"},
                                    {"machine"},
                                    {"configuration"},
                                    {"series"},
                                    {"author"},
                                    {"subject"},
                                    {"reason"},
                                    {"share"},
                                    {"unexplained"},
                                    {"merge"},
                                    {"submodule"},
                                    {"drift"}});
  for (const v1::Change& change : ended.conclusion().changes()) {
    const v1::Movement& series = change.movements(0);
    sheet.Add({{change.culprit().id()},
               {change.range().first()},
               {change.range().last()},
               {output::ValueIf(change.has_ratio(), change.ratio())},
               {series.subject().benchmark()},
               {series.subject().metric()},
               {series.machine()},
               {series.configuration()},
               {static_cast<uint64_t>(change.movements_size())},
               {change.culprit().author()},
               {change.culprit().subject()},
               {change.reason()},
               {output::ValueIf(change.has_share(), change.share())},
               {output::ValueIf(change.has_unexplained(), change.unexplained())},
               {change.merge().id()},
               {change.submodule()},
               {change.drift()}});
  }
  sheet.Finish();
}

void WriteFunctionRows(const v1::Investigation& ended, const output::Destination& destination) {
  output::Sheet sheet(destination, {{"benchmark"},
                                    {"function"},
                                    {"measure"},
                                    {"base"},
                                    {"diff"},
                                    {"machine"},
                                    {"configuration"},
                                    {"cause"},
                                    {"accounted"},
                                    {"file"},
                                    {"line"},
                                    {"summary"}});
  for (const v1::Evidence& evidence : ended.conclusion().explanations()) {
    std::vector<v1::Evidence::Count> functions(evidence.functions().begin(),
                                               evidence.functions().end());
    std::ranges::stable_sort(functions, std::greater<>(),
                             [](auto& one) { return one.diff() - one.base(); });
    for (const v1::Evidence::Count& one : functions) {
      const bool has_line = evidence.line() > 0 && one.name() == evidence.functions(0).name();
      sheet.Add({{evidence.benchmark()},
                 {one.name()},
                 {evidence.measure()},
                 {one.base()},
                 {one.diff()},
                 {evidence.platform().machine()},
                 {evidence.platform().configuration()},
                 {evidence.cause() == v1::Evidence::CAUSE_UNSPECIFIED
                      ? ""
                      : model::EnumText(evidence.cause())},
                 {output::ValueIf(evidence.has_accounted(), evidence.accounted())},
                 {has_line ? evidence.file() : ""},
                 {output::ValueIf(has_line, uint64_t{evidence.line()})},
                 {evidence.summary()}});
    }
  }
  sheet.Finish();
}

}  // namespace

void WriteConclusionRows(const v1::Investigation& ended, const output::Destination& destination) {
  (ended.explain() ? WriteFunctionRows : WriteChangeRows)(ended, destination);
}

}  // namespace perflab::cli
