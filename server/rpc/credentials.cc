#include "server/rpc/credentials.h"

#include <grpcpp/security/tls_certificate_provider.h>
#include <grpcpp/security/tls_credentials_options.h>
#include <openssl/pem.h>

#include "server/base/file.h"

namespace reprise {
namespace {

constexpr unsigned kRereadSeconds = 1;

// gRPC would start with such a pair, and fail every handshake.
bool KeySuitsCertificate(const std::string& key_path, const std::string& cert_path) {
  const auto open = [](const std::string& path) {
    return std::unique_ptr<BIO, decltype(&BIO_free)>(BIO_new_file(path.c_str(), "r"), BIO_free);
  };
  std::string no_password;
  const std::unique_ptr<EVP_PKEY, decltype(&EVP_PKEY_free)> key(
      PEM_read_bio_PrivateKey(open(key_path).get(), nullptr, nullptr, no_password.data()),
      EVP_PKEY_free);
  const std::unique_ptr<X509, decltype(&X509_free)> cert(
      PEM_read_bio_X509(open(cert_path).get(), nullptr, nullptr, nullptr), X509_free);
  return key && cert && X509_check_private_key(cert.get(), key.get()) == 1;
}

}  // namespace

absl::StatusOr<std::shared_ptr<grpc::ServerCredentials>> WatchedCredentials(
    const std::string& cert, const std::string& key, const std::string& client_ca) {
  for (const std::string& path : {cert, key, client_ca}) {
    ASSIGN_OR_RETURN(const std::string pem, ReadFile(path));
    if (pem.find("-----BEGIN ") == std::string::npos)
      return Invalid(Quoted(path), " is not in PEM format");
  }
  if (!KeySuitsCertificate(key, cert)) return Invalid("--tls-key does not suit --tls-cert");
  const auto files = std::make_shared<grpc::experimental::FileWatcherCertificateProvider>(
      key, cert, client_ca, kRereadSeconds);
  RETURN_IF_ERROR(Within("cannot use the files for TLS", files->ValidateCredentials()));
  ASSIGN_OR_RETURN(auto options, grpc::experimental::TlsServerCredentialsOptions::Create(files));
  options.set_root_certificate_provider(files);
  options.set_cert_request_type(GRPC_SSL_REQUEST_AND_REQUIRE_CLIENT_CERTIFICATE_AND_VERIFY);
  return grpc::experimental::TlsServerCredentials(options);
}

}  // namespace reprise
