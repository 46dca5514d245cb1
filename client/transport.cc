#include "client/transport.h"

#include <grpcpp/grpcpp.h>

#include <chrono>
#include <memory>
#include <optional>
#include <string>
#include <utility>

#include "absl/strings/str_cat.h"
#include "proto/protocol.h"
#include "proto/service.grpc.pb.h"

namespace reprise::client {
namespace {

using Service = v1::Reprise::Stub;

constexpr std::chrono::seconds kRpcLimit(60);
// Notices a host that vanished without closing the connection. gRPC servers, unless told otherwise,
// hang up on a client that pings more often than every five minutes.
constexpr std::chrono::milliseconds kKeepaliveTime = std::chrono::minutes(6);

Error ToError(const grpc::Status& status, const std::string& address, bool was_reached) {
  const Code code = status.ok() ? Code::kUnavailable : static_cast<Code>(status.error_code());
  const std::string& message = status.error_message();
  if (status.ok()) return {code, absl::StrCat("the daemon at ", address, " closed the session")};
  if (was_reached) return {code, absl::StrCat("lost the session at ", address, ": ", message)};
  if (code == Code::kUnavailable || code == Code::kDeadlineExceeded) {
    return {code, absl::StrCat("cannot reach a daemon at ", address, ": ", message)};
  }
  return {code, message};
}

template <typename Request, typename Response>
Response Call(Service& service,
              grpc::Status (Service::*rpc)(grpc::ClientContext*, const Request&, Response*),
              const Request& request, const std::string& address) {
  grpc::ClientContext context;
  context.set_deadline(std::chrono::system_clock::now() + kRpcLimit);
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

  void StartWrite(const v1::Command& command, bool flush) override {
    grpc::WriteOptions options;
    if (!flush) options.set_buffer_hint();
    call_->Write(command, options, &write_);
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

std::shared_ptr<grpc::Channel> Connect(const std::string& address) {
  grpc::ChannelArguments arguments;
  arguments.SetMaxReceiveMessageSize(kMaxMessageBytes);
  // A shared connection would hand the back-off of one failed attempt on to later sessions.
  arguments.SetInt(GRPC_ARG_USE_LOCAL_SUBCHANNEL_POOL, 1);
  // A session cannot be retried, so keeping copies of its commands would only cost time.
  arguments.SetInt(GRPC_ARG_ENABLE_RETRIES, 0);
  arguments.SetInt(GRPC_ARG_KEEPALIVE_TIME_MS, static_cast<int>(kKeepaliveTime.count()));
  arguments.SetInt(GRPC_ARG_HTTP2_MAX_PINGS_WITHOUT_DATA, 0);
  return grpc::CreateCustomChannel(address, grpc::InsecureChannelCredentials(), arguments);
}

}  // namespace

struct Channel::Stub {
  Service service;
};

Channel::Channel(std::string address)
    : address_(std::move(address)), stub_(std::make_unique<Stub>(Service(Connect(address_)))) {}

Channel::~Channel() = default;

std::unique_ptr<Stream> Channel::OpenStream() const {
  return std::make_unique<GrpcStream>(stub_->service, address_);
}

v1::CancelResponse Channel::Cancel(const v1::CancelRequest& request) const {
  return Call(stub_->service, &Service::Cancel, request, address_);
}

v1::ListResponse Channel::List() const {
  return Call(stub_->service, &Service::List, v1::ListRequest(), address_);
}

v1::GetStatusResponse Channel::GetStatus() const {
  return Call(stub_->service, &Service::GetStatus, v1::GetStatusRequest(), address_);
}

void Channel::DestroySession(const std::string& name) const {
  v1::DestroySessionRequest request;
  request.set_name(name);
  Call(stub_->service, &Service::DestroySession, request, address_);
}

}  // namespace reprise::client
