#include "common/rpc/secrets.h"

#include <openssl/evp.h>
#include <openssl/pem.h>
#include <openssl/rand.h>
#include <openssl/sha.h>
#include <openssl/x509v3.h>

#include <array>
#include <memory>
#include <vector>

#include "absl/strings/escaping.h"
#include "common/rpc/connection.h"
#include "common/status/status.h"

namespace perflab::rpc {
namespace {

template <typename T>
using Owned = std::unique_ptr<T, void (*)(T*)>;
using Extensions = std::vector<std::pair<int, std::string>>;

constexpr int kValidDays = 30 * 365;
// Lab machines' clocks are often wrong until they have synchronised.
constexpr int kBackdatedDays = 365;

std::string Hex(const std::array<unsigned char, 32>& bytes) {
  return absl::BytesToHexString({reinterpret_cast<const char*>(bytes.data()), bytes.size()});
}

// Self-signed if `issuer` is null. Null on failure.
Owned<X509> NewCertificate(const char* name, EVP_PKEY* key, X509* issuer, EVP_PKEY* issuer_key,
                           const Extensions& extensions) {
  Owned<X509> certificate(X509_new(), X509_free);
  X509* made = certificate.get();
  if (made == nullptr) return certificate;
  X509_set_version(made, X509_VERSION_3);
  ASN1_INTEGER_set(X509_get_serialNumber(made), issuer == nullptr ? 1 : 2);
  X509_time_adj_ex(X509_getm_notBefore(made), -kBackdatedDays, 0, nullptr);
  X509_time_adj_ex(X509_getm_notAfter(made), kValidDays, 0, nullptr);
  X509_NAME_add_entry_by_txt(X509_get_subject_name(made), "CN", MBSTRING_ASC,
                             reinterpret_cast<const unsigned char*>(name), -1, -1, 0);
  if (issuer == nullptr) issuer = made;
  X509_set_issuer_name(made, X509_get_subject_name(issuer));
  bool succeeded = X509_set_pubkey(made, key) == 1;

  X509V3_CTX context = {};
  X509V3_set_ctx(&context, issuer, made, nullptr, nullptr, 0);
  for (const auto& [id, value] : extensions) {
    const Owned<X509_EXTENSION> extension(X509V3_EXT_conf_nid(nullptr, &context, id, value.c_str()),
                                          X509_EXTENSION_free);
    succeeded = succeeded && extension != nullptr && X509_add_ext(made, extension.get(), -1) == 1;
  }
  if (!succeeded || X509_sign(made, issuer_key, EVP_sha256()) == 0) certificate.reset();
  return certificate;
}

template <typename Write>
std::string PemWrittenBy(Write write) {
  const Owned<BIO> memory(BIO_new(BIO_s_mem()), BIO_vfree);
  write(memory.get());
  BUF_MEM* buffer = nullptr;
  BIO_get_mem_ptr(memory.get(), &buffer);
  return {buffer->data, buffer->length};
}

Owned<BIO> ReaderOf(const std::string& text) {
  return {BIO_new_mem_buf(text.data(), static_cast<int>(text.size())), BIO_vfree};
}

Owned<X509> ReadCertificate(const std::string& pem) {
  return {PEM_read_bio_X509(ReaderOf(pem).get(), nullptr, nullptr, nullptr), X509_free};
}

}  // namespace

bool IsCertificate(const std::string& pem) { return ReadCertificate(pem) != nullptr; }

absl::Status CheckKeyPair(const std::string& certificate_name, const std::string& certificate,
                          const std::string& key_name, const std::string& key) {
  const Owned<X509> read = ReadCertificate(certificate);
  if (read == nullptr) return BadInput(certificate_name, " is not a certificate in PEM form");
  // Without this, OpenSSL would ask for the password on the terminal.
  const auto no_password = [](char*, int, int, void*) { return -1; };
  const Owned<EVP_PKEY> secret(
      PEM_read_bio_PrivateKey(ReaderOf(key).get(), nullptr, no_password, nullptr), EVP_PKEY_free);
  if (secret == nullptr)
    return BadInput(key_name, " is not a private key in PEM form, or has a password");
  if (X509_check_private_key(read.get(), secret.get()) == 1) return absl::OkStatus();
  return BadInput(key_name, " is not the key of ", certificate_name);
}

absl::StatusOr<std::string> NewToken() {
  std::array<unsigned char, 32> bytes = {};
  if (RAND_bytes(bytes.data(), bytes.size()) != 1) return Failure("OpenSSL has no random numbers");
  return Hex(bytes);
}

std::string Digest(absl::string_view bytes) {
  std::array<unsigned char, SHA256_DIGEST_LENGTH> digest = {};
  SHA256(reinterpret_cast<const unsigned char*>(bytes.data()), bytes.size(), digest.data());
  return Hex(digest);
}

absl::StatusOr<Certificates> NewCertificates() {
  const Owned<EVP_PKEY> authority_key(EVP_PKEY_Q_keygen(nullptr, nullptr, "EC", "P-256"),
                                      EVP_PKEY_free);
  const Owned<EVP_PKEY> key(EVP_PKEY_Q_keygen(nullptr, nullptr, "EC", "P-256"), EVP_PKEY_free);
  if (authority_key == nullptr || key == nullptr) return Failure("OpenSSL cannot make a key");

  const Owned<X509> authority =
      NewCertificate("perflab lab authority", authority_key.get(), nullptr, authority_key.get(),
                     {{NID_basic_constraints, "critical,CA:TRUE,pathlen:0"},
                      {NID_key_usage, "critical,keyCertSign"},
                      {NID_subject_key_identifier, "hash"}});
  if (authority == nullptr) return Failure("OpenSSL cannot make the lab's authority");
  const Owned<X509> server =
      NewCertificate(kServerName, key.get(), authority.get(), authority_key.get(),
                     {{NID_basic_constraints, "critical,CA:FALSE"},
                      {NID_ext_key_usage, "serverAuth"},
                      {NID_authority_key_identifier, "keyid"},
                      {NID_subject_alt_name, absl::StrCat("DNS:", kServerName)}});
  if (server == nullptr) return Failure("OpenSSL cannot make the lab's certificate");

  return Certificates{
      .authority = PemWrittenBy([&](BIO* out) { PEM_write_bio_X509(out, authority.get()); }),
      .server = PemWrittenBy([&](BIO* out) { PEM_write_bio_X509(out, server.get()); }),
      .server_key = PemWrittenBy([&](BIO* out) {
        PEM_write_bio_PrivateKey(out, key.get(), nullptr, nullptr, 0, nullptr, nullptr);
      })};
}

}  // namespace perflab::rpc
