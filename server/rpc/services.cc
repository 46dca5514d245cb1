#include "server/rpc/services.h"

#include <grpc/grpc_security_constants.h>
#include <grpcpp/security/auth_context.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <thread>
#include <utility>
#include <vector>

#include "absl/strings/str_join.h"
#include "proto/health/health.grpc.pb.h"
#include "proto/protocol.h"
#include "proto/service.grpc.pb.h"
#include "server/base/sha256.h"

namespace reprise {
namespace {

using Stream = grpc::ServerReaderWriter<v1::Event, v1::Command>;

grpc::Status ToGrpc(const absl::Status& status) {
  if (status.ok()) return grpc::Status::OK;
  const v1::Error error = ErrorEvent(0, status).reply().error();
  v1::StatusDetails details;
  details.set_code(error.code());
  details.set_message(error.message());
  v1::StatusDetails::Detail& info = *details.add_details();
  info.set_type_url(kErrorInfoUrl);
  info.set_value(error.info().SerializeAsString());
  return {static_cast<grpc::StatusCode>(error.code()), error.message(),
          details.SerializeAsString()};
}

// By what a certificate says, not by its key, so that a renewed one keeps its sessions.
std::string IdentityOf(const grpc::AuthContext& peer) {
  const auto values = [&](const char* property) {
    std::vector<std::string> texts;
    for (const grpc::string_ref& value : peer.FindPropertyValues(property)) {
      if (!value.empty()) texts.push_back(absl::CEscape({value.data(), value.size()}));
    }
    std::ranges::sort(texts);
    return absl::StrJoin(texts, "\" \"");
  };
  const std::string subject = values(GRPC_X509_SUBJECT_PROPERTY_NAME);
  const std::string names = values(GRPC_X509_SAN_PROPERTY_NAME);
  if (!subject.empty() || !names.empty())
    return absl::StrCat("certificate \"", subject, "\" \"", names, "\"");
  const std::string whole = values(GRPC_X509_PEM_CERT_PROPERTY_NAME);
  return whole.empty() ? "anyone" : "certificate " + Sha256(whole);
}

class StreamSink : public EventSink {
 public:
  StreamSink(grpc::ServerContext& context, Stream& stream) : context_(context), stream_(stream) {}
  bool Send(const v1::Event& event) override { return stream_.Write(event); }

  // Once it has failed, ClientIsGone tells a broken stream from a closed one.
  bool Receive(v1::Command& command) {
    if (stream_.Read(&command)) return true;
    if (context_.IsCancelled()) gone_ = true;
    return false;
  }

  // Every time slice asks, and gRPC answers by sleeping for the kernel's timer slack of 50 us.
  bool ClientIsGone() const override {
    const Clock::time_point now = Clock::now();
    if (!gone_ && now >= next_look_.load()) {
      next_look_ = now + std::chrono::milliseconds(20);
      if (context_.IsCancelled()) gone_ = true;
    }
    return gone_;
  }

 private:
  using Clock = std::chrono::steady_clock;

  grpc::ServerContext& context_;
  Stream& stream_;
  mutable std::atomic<Clock::time_point> next_look_;
  mutable std::atomic<bool> gone_ = false;
};

// The synchronous API gives each stream a thread, which reads, runs and answers a command with no
// hand-off in between.
class RepriseService : public v1::Reprise::Service {
 public:
  RepriseService(Registry& registry, std::optional<Caller> caller)
      : registry_(registry), caller_(std::move(caller)) {}

  grpc::Status Session(grpc::ServerContext* context, Stream* stream) override {
    StreamSink sink(*context, *stream);
    return ToGrpc(registry_.Serve(
        Who(context), [&sink](v1::Command& command) { return sink.Receive(command); }, sink));
  }

  grpc::Status Cancel(grpc::ServerContext* context, const v1::CancelRequest* request,
                      v1::CancelResponse* response) override {
    return ToGrpc(registry_.Cancel(Who(context), *request, *response));
  }

  grpc::Status List(grpc::ServerContext* context, const v1::ListRequest*,
                    v1::ListResponse* response) override {
    *response = registry_.List(Who(context));
    return grpc::Status::OK;
  }

  grpc::Status GetStatus(grpc::ServerContext* context, const v1::GetStatusRequest*,
                         v1::GetStatusResponse* response) override {
    *response = registry_.GetStatus(Who(context));
    return grpc::Status::OK;
  }

  grpc::Status DestroySession(grpc::ServerContext* context,
                              const v1::DestroySessionRequest* request,
                              v1::DestroySessionResponse*) override {
    return ToGrpc(registry_.Destroy(Who(context), request->name()));
  }

 private:
  Caller Who(const grpc::ServerContext* context) const {
    return caller_ ? *caller_ : Caller{IdentityOf(*context->auth_context())};
  }

  Registry& registry_;
  const std::optional<Caller> caller_;
};

class HealthService : public grpc::health::v1::Health::Service {
  using Request = grpc::health::v1::HealthCheckRequest;
  using Response = grpc::health::v1::HealthCheckResponse;

 public:
  HealthService(Health& health, bool trusted) : health_(health), trusted_(trusted) {}

  grpc::Status Check(grpc::ServerContext*, const Request* request, Response* response) override {
    response->set_status(StatusOf(request->service()));
    if (response->status() != Response::SERVICE_UNKNOWN) return grpc::Status::OK;
    return {grpc::NOT_FOUND, "there is no such service"};
  }

  grpc::Status Watch(grpc::ServerContext* context, const Request* request,
                     grpc::ServerWriter<Response>* writer) override {
    if (!trusted_) return {grpc::UNIMPLEMENTED, "this port serves Check alone"};
    for (Response last; !context->IsCancelled();) {
      if (const auto status = StatusOf(request->service()); status != last.status()) {
        last.set_status(status);
        writer->Write(last);
      }
      std::this_thread::sleep_for(std::chrono::milliseconds(500));
    }
    return grpc::Status::OK;
  }

 private:
  Response::ServingStatus StatusOf(const std::string& service) {
    const bool readiness = service.empty() || service == v1::Reprise::service_full_name();
    if (!readiness && service != "liveness") return Response::SERVICE_UNKNOWN;
    return (readiness ? health_.Ready() : health_.Alive()) ? Response::SERVING
                                                           : Response::NOT_SERVING;
  }

  Health& health_;
  const bool trusted_;
};

}  // namespace

std::unique_ptr<grpc::Service> NewRepriseService(Registry& registry, std::optional<Caller> caller) {
  return std::make_unique<RepriseService>(registry, std::move(caller));
}

std::unique_ptr<grpc::Service> NewHealthService(Health& health, bool trusted) {
  return std::make_unique<HealthService>(health, trusted);
}

}  // namespace reprise
