#include "analyzer/report/alert_suspects.h"

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "common/output/quantity.h"
#include "model/alert_queries.h"

namespace perflab::analyzer {

void WriteSuspects(const AlertContext& context, size_t rows, output::Page& page) {
  const auto& commits = context.suspects.commits();
  if (commits.empty()) return;
  const bool gitlab = context.settings().has_gitlab();
  const char* const pulls = gitlab ? "/merge_requests/" : "/pull/";
  output::TextTable table{
      {{"Commit"}, {gitlab ? "Merge request" : "Pull request"}, {"Author"}, {"Subject"}}};
  for (const v1::Revision& commit : commits) {
    if (table.rows.size() > rows / 4) break;
    const uint64_t pull = PullRequestOf(commit.subject(), gitlab ? '!' : '#');
    table.rows.push_back(
        {{.text = model::ShortId(commit.id()),
          .link = context.RepositoryLink("/commit/" + commit.id())},
         pull == 0 ? output::Text()
                   : output::Text{.text = absl::StrCat(pull),
                                  .link = context.RepositoryLink(absl::StrCat(pulls, pull))},
         {commit.author()},
         {commit.subject()}});
  }
  page.Heading(output::CountText(commits.size(), "suspect commit"));
  page.Table(table);
  if (std::ssize(table.rows) < commits.size()) page.Paragraph("The diff has the rest.");
}

uint64_t PullRequestOf(absl::string_view subject, char sign) {
  if (absl::ConsumePrefix(&subject, std::string("Merge pull request ") + sign)) {
    subject = subject.substr(0, subject.find(' '));
  } else if (const size_t open = subject.rfind(std::string{'(', sign});
             open != absl::string_view::npos && absl::ConsumeSuffix(&subject, ")")) {
    subject.remove_prefix(open + 2);
  } else {
    return 0;
  }
  uint64_t number = 0;
  return absl::SimpleAtoi(subject, &number) ? number : 0;
}

}  // namespace perflab::analyzer
