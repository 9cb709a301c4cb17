// Random tokens, digests and the lab's certificates, from OpenSSL.
#pragma once

#include <string>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"

namespace perflab::rpc {

// 256 random bits in hexadecimal.
absl::StatusOr<std::string> NewToken();

// SHA-256 in hexadecimal.
std::string Digest(absl::string_view bytes);

// All as PEM.
struct Certificates {
  std::string authority;
  std::string server;
  std::string server_key;
};

// A new authority, and a certificate for kServerName that it has signed. The authority's key is
// thrown away, so that it can never sign another.
absl::StatusOr<Certificates> NewCertificates();

// Says which of the two is at fault, unless `key` is the private key of `certificate`. Both are
// PEM, and the names are for the message.
absl::Status CheckKeyPair(const std::string& certificate_name, const std::string& certificate,
                          const std::string& key_name, const std::string& key);

// Whether the PEM text starts with a certificate that can be read.
bool IsCertificate(const std::string& pem);

}  // namespace perflab::rpc
