// The paged lists of the controller's services.
#pragma once

#include "controller/lab/lab_state.h"

namespace perflab::controller {

absl::StatusOr<v1::ListMachinesResponse> PageOf(LabState& lab,
                                                const v1::ListMachinesRequest& request);
absl::StatusOr<v1::ListProjectsResponse> PageOf(LabState& lab,
                                                const v1::ListProjectsRequest& request);
absl::StatusOr<v1::ListRevisionsResponse> PageOf(LabState& lab,
                                                 const v1::ListRevisionsRequest& request);
absl::StatusOr<v1::ListRunsResponse> PageOf(LabState& lab, const v1::ListRunsRequest& request);

absl::StatusOr<v1::ListAlertsResponse> PageOf(LabState& lab, const v1::ListAlertsRequest& request);

absl::StatusOr<v1::ListTokensResponse> PageOf(LabState& lab, const v1::ListTokensRequest& request);
absl::StatusOr<v1::ListAuditResponse> PageOf(LabState& lab, const v1::ListAuditRequest& request);

absl::StatusOr<v1::ListInvestigationsResponse> PageOf(LabState& lab,
                                                      const v1::ListInvestigationsRequest& request);

}  // namespace perflab::controller
