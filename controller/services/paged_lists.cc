#include "controller/services/paged_lists.h"

#include <algorithm>

#include "absl/strings/escaping.h"
#include "config/machine_selector.h"
#include "controller/store/records.h"
#include "controller/tracking/list_entries.h"
#include "model/run_queries.h"

namespace perflab::controller {
namespace {

constexpr int kDefaultPageSize = 100;
constexpr uint32_t kLargestPageSize = 1000;
constexpr size_t kPageBytes = size_t{3} << 20U;

absl::Status BadPageToken() { return BadInput("the page token is not one that this list gave"); }

// A token is the position of the last item sent, so that items which arrive meanwhile shift
// nothing.
template <typename Request>
absl::StatusOr<std::string> PositionOf(const Request& request) {
  std::string position;
  if (!absl::WebSafeBase64Unescape(request.page_token(), &position)) return BadPageToken();
  return position;
}

template <typename Item>
class Page {
 public:
  Page(uint32_t size, google::protobuf::RepeatedPtrField<Item>* items, std::string* next_token)
      : size_(size == 0 ? kDefaultPageSize : static_cast<int>(std::min(size, kLargestPageSize))),
        items_(*items),
        next_token_(*next_token) {}

  // False if the page is full; the item then starts the next one.
  bool Add(absl::string_view position, Item item) {
    bytes_ += item.ByteSizeLong();
    if (items_.size() == size_ || (bytes_ > kPageBytes && !items_.empty())) {
      next_token_ = absl::WebSafeBase64Escape(last_);
      return false;
    }
    last_ = std::string(position);
    items_.Add(std::move(item));
    return true;
  }

 private:
  int size_;
  google::protobuf::RepeatedPtrField<Item>& items_;
  std::string& next_token_;
  std::string last_;
  size_t bytes_ = 0;
};

}  // namespace

absl::StatusOr<v1::ListMachinesResponse> PageOf(LabState& lab,
                                                const v1::ListMachinesRequest& request) {
  ASSIGN_OR_RETURN(const std::string after, PositionOf(request));
  ASSIGN_OR_RETURN(const config::MachineSelector selector,
                   config::MachineSelector::Parse(request.selector()));
  v1::ListMachinesResponse response;
  Page page(request.page_size(), response.mutable_machines(), response.mutable_next_page_token());
  for (v1::Machine& machine : lab.machines.All()) {
    if (machine.name() <= after || !selector.Matches(machine)) continue;
    lab.dispatcher.Describe(machine);
    if (!page.Add(machine.name(), machine)) break;
  }
  return response;
}

absl::StatusOr<v1::ListProjectsResponse> PageOf(LabState& lab,
                                                const v1::ListProjectsRequest& request) {
  ASSIGN_OR_RETURN(const std::string after, PositionOf(request));
  v1::ListProjectsResponse response;
  Page page(request.page_size(), response.mutable_projects(), response.mutable_next_page_token());
  RETURN_IF_ERROR(lab.store.Scan<v1::Project>(Key(Table::kProject), after,
                                              std::bind_front(&Page<v1::Project>::Add, &page)));
  return response;
}

absl::StatusOr<v1::ListRevisionsResponse> PageOf(LabState& lab,
                                                 const v1::ListRevisionsRequest& request) {
  ASSIGN_OR_RETURN(const std::string after, PositionOf(request));
  ASSIGN_OR_RETURN(const auto history,
                   request.undated() ? lab.revisions.UndatedLabels(request.project())
                                     : lab.revisions.History(request.project(), request.branch()));
  auto next = history.begin();
  if (!after.empty()) {
    next = std::ranges::find(history, after, &v1::Revision::id);
    if (next == history.end()) return BadPageToken();
    ++next;
  }
  v1::ListRevisionsResponse response;
  Page page(request.page_size(), response.mutable_revisions(), response.mutable_next_page_token());
  while (next != history.end() && page.Add(next->id(), *next)) ++next;
  return response;
}

absl::StatusOr<v1::ListRunsResponse> PageOf(LabState& lab, const v1::ListRunsRequest& request) {
  ASSIGN_OR_RETURN(const std::string after, PositionOf(request));
  v1::ListRunsResponse response;
  Page page(request.page_size(), response.mutable_runs(), response.mutable_next_page_token());
  RETURN_IF_ERROR(ScanRuns(lab.store, request, after, [&](absl::string_view key, v1::Run run) {
    if (!model::HasEnded(run.state())) lab.dispatcher.Describe(run);
    return page.Add(key, std::move(run));
  }));
  return response;
}

absl::StatusOr<v1::ListAlertsResponse> PageOf(LabState& lab, const v1::ListAlertsRequest& request) {
  ASSIGN_OR_RETURN(const std::string after, PositionOf(request));
  v1::ListAlertsResponse response;
  Page page(request.page_size(), response.mutable_alerts(), response.mutable_next_page_token());
  RETURN_IF_ERROR(lab.store.Scan<v1::Alert>(
      Key(Table::kAlert, request.project()), after, [&](absl::string_view key, v1::Alert alert) {
        std::optional<v1::Alert> listed = AsListed(std::move(alert), request);
        return !listed || page.Add(key, *std::move(listed));
      }));
  return response;
}

absl::StatusOr<v1::ListInvestigationsResponse> PageOf(
    LabState& lab, const v1::ListInvestigationsRequest& request) {
  ASSIGN_OR_RETURN(const std::string after, PositionOf(request));
  RETURN_IF_ERROR(RequireProject(lab.store, request.project()));
  v1::ListInvestigationsResponse response;
  Page page(request.page_size(), response.mutable_investigations(),
            response.mutable_next_page_token());
  RETURN_IF_ERROR(lab.store.Scan<v1::Investigation>(
      Key(Table::kInvestigation, request.project()), after,
      [&](absl::string_view key, v1::Investigation one) {
        return (!request.ended() && one.state() != v1::STATE_RUNNING) ||
               page.Add(key, request.brief() ? Brief(std::move(one)) : std::move(one));
      }));
  return response;
}

absl::StatusOr<v1::ListTokensResponse> PageOf(LabState& lab, const v1::ListTokensRequest& request) {
  ASSIGN_OR_RETURN(const std::string after, PositionOf(request));
  ASSIGN_OR_RETURN(const std::vector<v1::Token> tokens, lab.tokens.All());
  v1::ListTokensResponse response;
  Page page(request.page_size(), response.mutable_tokens(), response.mutable_next_page_token());
  for (const v1::Token& token : tokens) {
    const std::string position = Key(Table::kToken, token.id());
    if (position > after && !page.Add(position, token)) break;
  }
  return response;
}

absl::StatusOr<v1::ListAuditResponse> PageOf(LabState& lab, const v1::ListAuditRequest& request) {
  ASSIGN_OR_RETURN(const std::string after, PositionOf(request));
  v1::ListAuditResponse response;
  Page page(request.page_size(), response.mutable_entries(), response.mutable_next_page_token());
  RETURN_IF_ERROR(lab.store.Scan<v1::AuditEntry>(
      Key(Table::kAudit), after, std::bind_front(&Page<v1::AuditEntry>::Add, &page)));
  return response;
}

}  // namespace perflab::controller
