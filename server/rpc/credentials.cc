#include "server/rpc/credentials.h"

#include <grpcpp/security/tls_certificate_provider.h>
#include <grpcpp/security/tls_credentials_options.h>
#include <openssl/pem.h>

#include <array>
#include <chrono>
#include <thread>
#include <utility>
#include <vector>

#include "server/base/file.h"
#include "server/base/wait.h"
#include "server/observe/log.h"

namespace reprise {
namespace {

using grpc::experimental::InMemoryCertificateProvider;

// The certificate, its key, and the authority for clients.
using TlsFiles = std::array<std::string, 3>;

bool KeySuitsCertificate(const std::string& key_pem, const std::string& cert_pem) {
  const auto open = [](const std::string& pem) {
    return std::unique_ptr<BIO, decltype(&BIO_free)>(BIO_new_mem_buf(pem.data(), pem.size()),
                                                     BIO_free);
  };
  std::string no_password;
  const std::unique_ptr<EVP_PKEY, decltype(&EVP_PKEY_free)> key(
      PEM_read_bio_PrivateKey(open(key_pem).get(), nullptr, nullptr, no_password.data()),
      EVP_PKEY_free);
  const std::unique_ptr<X509, decltype(&X509_free)> cert(
      PEM_read_bio_X509(open(cert_pem).get(), nullptr, nullptr, nullptr), X509_free);
  return key && cert && X509_check_private_key(cert.get(), key.get()) == 1;
}

absl::Status Provide(const TlsFiles& pems, InMemoryCertificateProvider& provider) {
  const auto& [cert, key, client_ca] = pems;
  RETURN_IF_ERROR(provider.UpdateRoot(client_ca));
  return provider.UpdateIdentityKeyCertPair(
      std::vector<grpc::experimental::IdentityKeyCertPair>{{key, cert}});
}

// gRPC's own file watcher takes whatever it reads. In the middle of a renewal that may be an empty
// file, on which it aborts the process, or a pair with which every handshake fails.
class TlsWatcher {
 public:
  explicit TlsWatcher(TlsFiles paths) : paths_(std::move(paths)) {}

  absl::Status Start() {
    RETURN_IF_ERROR(Reload());
    ASSIGN_OR_RETURN(auto options,
                     grpc::experimental::TlsServerCredentialsOptions::Create(provider_));
    options.set_root_certificate_provider(provider_);
    options.set_cert_request_type(GRPC_SSL_REQUEST_AND_REQUIRE_CLIENT_CERTIFICATE_AND_VERIFY);
    credentials_ = grpc::experimental::TlsServerCredentials(options);
    thread_ = std::jthread([this](const std::stop_token& stop) { Watch(stop); });
    return absl::OkStatus();
  }

  grpc::ServerCredentials* credentials() const { return credentials_.get(); }

 private:
  absl::Status Reload() {
    TlsFiles pems;
    for (size_t k = 0; k < pems.size(); ++k) {
      ASSIGN_OR_RETURN(pems[k], ReadFile(paths_[k]));
      if (pems[k].find("-----BEGIN ") == std::string::npos)
        return Invalid(Quoted(paths_[k]), " is not in PEM format");
    }
    if (pems == in_use_) return absl::OkStatus();
    if (!KeySuitsCertificate(pems[1], pems[0]))
      return Invalid("--tls-key does not suit --tls-cert");
    InMemoryCertificateProvider trial;
    absl::Status status = Provide(pems, trial);
    status.Update(trial.ValidateCredentials());
    RETURN_IF_ERROR(Within("cannot use the files for TLS", status));
    RETURN_IF_ERROR(Provide(pems, *provider_));
    in_use_ = std::move(pems);
    return absl::OkStatus();
  }

  void Watch(const std::stop_token& stop) {
    for (absl::Status told; SleepFor(stop, std::chrono::seconds(1));) {
      const absl::Status status = Reload();
      if (std::exchange(told, status) != status && !status.ok())
        Log(Level::kWarn, "keeping the last good files for TLS", {{"cause", status.message()}});
    }
  }

  const TlsFiles paths_;
  TlsFiles in_use_;
  const std::shared_ptr<InMemoryCertificateProvider> provider_ =
      std::make_shared<InMemoryCertificateProvider>();
  std::shared_ptr<grpc::ServerCredentials> credentials_;
  std::jthread thread_;
};

}  // namespace

absl::StatusOr<std::shared_ptr<grpc::ServerCredentials>> WatchedCredentials(
    const std::string& cert, const std::string& key, const std::string& client_ca) {
  const auto watcher = std::make_shared<TlsWatcher>(TlsFiles{cert, key, client_ca});
  RETURN_IF_ERROR(watcher->Start());
  return std::shared_ptr<grpc::ServerCredentials>(watcher, watcher->credentials());
}

}  // namespace reprise
