#pragma once

#include "perflab/v1/agent.pb.h"

namespace perflab::agent {

inline bool SameLease(const v1::Lease& a, const v1::Lease& b) {
  return a.job_id() == b.job_id() && a.attempt() == b.attempt() && a.epoch() == b.epoch();
}

}  // namespace perflab::agent
