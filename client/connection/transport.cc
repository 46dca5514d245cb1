#include "client/connection/transport.h"

#include <fcntl.h>
#include <grpcpp/create_channel_posix.h>
#include <grpcpp/grpcpp.h>

#include <chrono>
#include <fstream>
#include <iterator>
#include <memory>
#include <optional>
#include <string>
#include <utility>

#include "absl/strings/str_cat.h"
#include "client/connection/local_socket.h"
#include "client/failure.h"
#include "proto/address.h"
#include "proto/protocol.h"
#include "proto/service.grpc.pb.h"

namespace reprise::client {
namespace {

using Service = v1::Reprise::Stub;

// Together they notice within 25 s a daemon on TCP that vanished without closing the connection.
constexpr int kPingEveryMs = 10'000;
constexpr int kPingLimitMs = 15'000;

std::string ReasonOf(const grpc::Status& status) {
  v1::StatusDetails details;
  v1::ErrorInfo info;
  if (!details.ParseFromString(status.error_details())) return "";
  for (const auto& detail : details.details()) {
    if (detail.type_url() == kErrorInfoUrl && info.ParseFromString(detail.value())) break;
  }
  return info.reason();
}

Error ToError(const grpc::Status& status, const std::string& address, bool was_reached) {
  const Code code = status.ok() ? Code::kUnavailable : static_cast<Code>(status.error_code());
  const std::string& message = status.error_message();
  if (status.ok()) return {code, absl::StrCat("the daemon at ", address, " closed the session")};
  if (const std::string reason = ReasonOf(status); !reason.empty()) return {code, message, reason};
  if (was_reached) {
    // A daemon that shuts down cancels its calls.
    return {code == Code::kCancelled ? Code::kUnavailable : code,
            absl::StrCat("lost the session at ", address, ": ", message)};
  }
  if (code == Code::kUnavailable || code == Code::kDeadlineExceeded) {
    return {code, absl::StrCat("cannot reach a daemon at ", address, ": ", message)};
  }
  return {code, message};
}

template <typename Request, typename Response>
Response Call(Service& service,
              grpc::Status (Service::*rpc)(grpc::ClientContext*, const Request&, Response*),
              const Request& request, const std::string& address, std::chrono::seconds timeout) {
  grpc::ClientContext context;
  context.set_deadline(std::chrono::system_clock::now() + timeout);
  Response response;
  const grpc::Status status = (service.*rpc)(&context, request, &response);
  if (!status.ok()) throw ToError(status, address, /*was_reached=*/false);
  return response;
}

class GrpcStream final : public Stream {
 public:
  GrpcStream(Service& service, std::string address)
      : address_(std::move(address)), call_(service.PrepareAsyncSession(&context_, &queue_)) {
    call_->StartCall(&write_);
  }

  ~GrpcStream() override {
    queue_.Shutdown();
    void* tag = nullptr;
    bool ok = false;
    while (queue_.Next(&tag, &ok)) {
    }
  }

  bool StartWrite(const v1::Command& command) override {
    call_->Write(command, &write_);
    return false;
  }
  void StartClose() override { call_->WritesDone(&write_); }
  void StartRead(v1::Event* event) override { call_->Read(event, &read_); }
  void StartFinish() override { call_->Finish(&status_, &finish_); }
  void Abort() override { context_.TryCancel(); }

  std::optional<Completion> Next(Deadline deadline) override {
    gpr_timespec limit = gpr_inf_future(GPR_CLOCK_MONOTONIC);
    if (deadline != kNever) {
      const std::chrono::nanoseconds left = deadline - std::chrono::steady_clock::now();
      limit = left.count() <= 0 ? gpr_inf_past(GPR_CLOCK_MONOTONIC)
                                : gpr_time_add(gpr_now(GPR_CLOCK_MONOTONIC),
                                               gpr_time_from_nanos(left.count(), GPR_TIMESPAN));
    }
    void* tag = nullptr;
    bool ok = false;
    if (queue_.AsyncNext(&tag, &ok, limit) != grpc::CompletionQueue::GOT_EVENT) return std::nullopt;
    was_reached_ |= ok && tag == &read_;
    return Completion{*static_cast<Operation*>(tag), ok};
  }

  Error Ending() const override { return ToError(status_, address_, was_reached_); }

 private:
  // Their addresses are the tags.
  Operation write_ = Operation::kWrite;
  Operation read_ = Operation::kRead;
  Operation finish_ = Operation::kFinish;

  std::string address_;
  bool was_reached_ = false;
  grpc::Status status_;
  grpc::CompletionQueue queue_;
  grpc::ClientContext context_;
  std::unique_ptr<grpc::ClientAsyncReaderWriter<v1::Command, v1::Event>> call_;
};

std::string ReadPem(const std::string& path, const char* what, const char* setting) {
  if (path.empty()) Refuse("mutual TLS needs ", what, " too: give ", setting);
  std::ifstream file(path, std::ios::binary);
  if (!file) Refuse("cannot read ", what, " ", path, ": ", ErrnoText());
  std::string pem(size_t{4} << 20, '\0');
  pem.resize(file.read(pem.data(), std::ssize(pem)).gcount());
  if (pem.find("-----BEGIN ") == std::string::npos)
    Refuse(what, " ", path, " is not in PEM format");
  return pem;
}

std::shared_ptr<grpc::Channel> Connect(const Target& target) {
  grpc::ChannelArguments arguments;
  arguments.SetMaxReceiveMessageSize(kMaxMessageBytes);
  // A shared connection would hand the back-off of one failed attempt on to later sessions.
  arguments.SetInt(GRPC_ARG_USE_LOCAL_SUBCHANNEL_POOL, 1);
  // A session cannot be retried, so keeping copies of its commands would only cost time.
  arguments.SetInt(GRPC_ARG_ENABLE_RETRIES, 0);
  // A fixed window needs no pings to measure the link.
  arguments.SetInt(GRPC_ARG_HTTP2_BDP_PROBE, 0);
  arguments.SetInt(GRPC_ARG_HTTP2_STREAM_LOOKAHEAD_BYTES, kQueuedBytes);
  arguments.SetInt(GRPC_ARG_HTTP2_MAX_FRAME_SIZE, kQueuedBytes);
  arguments.SetInt(GRPC_ARG_ENABLE_HTTP_PROXY, MayUseProxy(target) ? 1 : 0);
  // No pings: the kernel tells of a local daemon's death, and one that is silent is only suspended.
  if (const std::optional<std::string> path = SocketPath(target.address)) {
    const int line = ConnectLocally(*path);
    fcntl(line, F_SETFL, O_NONBLOCK);
    arguments.SetString(GRPC_ARG_DEFAULT_AUTHORITY, "localhost");
    return grpc::CreateCustomInsecureChannelFromFd(target.address, line, arguments);
  }
  arguments.SetInt(GRPC_ARG_KEEPALIVE_TIME_MS, kPingEveryMs);
  arguments.SetInt(GRPC_ARG_KEEPALIVE_TIMEOUT_MS, kPingLimitMs);
  arguments.SetInt("grpc.http2.ping_timeout_ms", kPingLimitMs);
  arguments.SetInt(GRPC_ARG_HTTP2_MAX_PINGS_WITHOUT_DATA, 0);
  const Tls& tls = target.tls;
  if (tls.cert.empty() && tls.key.empty() && tls.ca.empty())
    return grpc::CreateCustomChannel(target.address, grpc::InsecureChannelCredentials(), arguments);
  grpc::SslCredentialsOptions pems;
  pems.pem_cert_chain = ReadPem(tls.cert, "the certificate", "--tls-cert or REPRISE_TLS_CERT");
  pems.pem_private_key = ReadPem(tls.key, "the private key", "--tls-key or REPRISE_TLS_KEY");
  pems.pem_root_certs = ReadPem(tls.ca, "the authority", "--tls-ca or REPRISE_TLS_CA");
  if (!tls.server_name.empty()) arguments.SetString(GRPC_ARG_DEFAULT_AUTHORITY, tls.server_name);
  return grpc::CreateCustomChannel(target.address, grpc::SslCredentials(pems), arguments);
}

}  // namespace

struct Channel::Stub {
  Service service;
  std::chrono::seconds timeout;
};

Channel::Channel(const Target& target, std::chrono::seconds timeout)
    : address_(target.address), stub_(std::make_unique<Stub>(Service(Connect(target)), timeout)) {}

Channel::~Channel() = default;

std::unique_ptr<Stream> Channel::OpenStream() const {
  return std::make_unique<GrpcStream>(stub_->service, address_);
}

v1::CancelResponse Channel::Cancel(const v1::CancelRequest& request) const {
  return Call(stub_->service, &Service::Cancel, request, address_, stub_->timeout);
}

v1::ListResponse Channel::List() const {
  return Call(stub_->service, &Service::List, v1::ListRequest(), address_, stub_->timeout);
}

v1::GetStatusResponse Channel::GetStatus() const {
  return Call(stub_->service, &Service::GetStatus, v1::GetStatusRequest(), address_,
              stub_->timeout);
}

void Channel::DestroySession(const std::string& name) const {
  v1::DestroySessionRequest request;
  request.set_name(name);
  Call(stub_->service, &Service::DestroySession, request, address_, stub_->timeout);
}

}  // namespace reprise::client
