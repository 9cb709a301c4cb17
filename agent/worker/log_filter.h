#pragma once

#include <set>
#include <string>

namespace perflab::agent {

// Masks the secrets in one job's log, and limits its length. No I/O.
class LogFilter {
 public:
  explicit LogFilter(size_t budget = size_t{64} << 20U) : budget_(budget) {}

  void AddSecret(const std::string& secret);

  // Replaces each secret, and any eight bytes of one, with ***.
  std::string Masked(std::string text) const;

  // Masked, and empty once the budget is spent.
  std::string Filter(std::string log);

 private:
  size_t budget_;
  std::set<std::string> secrets_;
};

}  // namespace perflab::agent
