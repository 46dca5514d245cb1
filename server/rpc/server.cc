#include "server/rpc/server.h"

#include <grpcpp/ext/proto_server_reflection_plugin.h>
#include <grpcpp/health_check_service_interface.h>
#include <grpcpp/security/server_credentials.h>
#include <grpcpp/server.h>
#include <grpcpp/server_builder.h>
#include <sys/stat.h>

#include "proto/protocol.h"
#include "proto/service.grpc.pb.h"
#include "server/rpc/socket.h"

namespace reprise {
namespace {

using Stream = grpc::ServerReaderWriter<v1::Event, v1::Command>;

grpc::Status ToGrpc(const absl::Status& status) {
  return {static_cast<grpc::StatusCode>(status.code()), std::string(status.message())};
}

class StreamSink : public EventSink {
 public:
  StreamSink(grpc::ServerContext& context, Stream& stream) : context_(context), stream_(stream) {}
  bool Send(const v1::Event& event) override { return stream_.Write(event); }
  bool ClientIsGone() const override { return context_.IsCancelled(); }

 private:
  grpc::ServerContext& context_;
  Stream& stream_;
};

// The synchronous API gives each stream a thread, which reads, runs and answers a command with no
// hand-off in between.
class GrpcServer : public Server, public v1::Reprise::Service {
 public:
  explicit GrpcServer(Registry& registry) : registry_(registry) {}
  ~GrpcServer() override {
    // With no time at all, even idle clients would be told of an error.
    if (server_)
      server_->Shutdown(std::chrono::system_clock::now() + std::chrono::milliseconds(200));
  }

  absl::Status Listen(const std::string& address) {
    grpc::EnableDefaultHealthCheckService(true);
    grpc::reflection::InitProtoReflectionServerBuilderPlugin();
    grpc::ServerBuilder builder;
    builder.AddListeningPort(address, grpc::InsecureServerCredentials());
    builder.AddChannelArgument(GRPC_ARG_ALLOW_REUSEPORT, 0);
    builder.SetMaxReceiveMessageSize(kMaxMessageBytes);
    builder.RegisterService(this);
    const mode_t mask = umask(0177);
    server_ = builder.BuildAndStart();
    umask(mask);
    if (!server_) return absl::UnavailableError("cannot listen on " + Quoted(address));
    server_->GetHealthCheckService()->SetServingStatus(v1::Reprise::service_full_name(), true);
    return absl::OkStatus();
  }

  grpc::Status Session(grpc::ServerContext* context, Stream* stream) override {
    StreamSink sink(*context, *stream);
    registry_.Serve([stream](v1::Command& command) { return stream->Read(&command); }, sink);
    return grpc::Status::OK;
  }

  grpc::Status Cancel(grpc::ServerContext*, const v1::CancelRequest* request,
                      v1::CancelResponse* response) override {
    return ToGrpc(registry_.Cancel(*request, *response));
  }

  grpc::Status List(grpc::ServerContext*, const v1::ListRequest*,
                    v1::ListResponse* response) override {
    registry_.List(*response);
    return grpc::Status::OK;
  }

  grpc::Status GetStatus(grpc::ServerContext*, const v1::GetStatusRequest*,
                         v1::GetStatusResponse* response) override {
    registry_.GetStatus(*response);
    return grpc::Status::OK;
  }

  grpc::Status DestroySession(grpc::ServerContext*, const v1::DestroySessionRequest* request,
                              v1::DestroySessionResponse*) override {
    return ToGrpc(registry_.Destroy(std::string(request->name())));
  }

 private:
  Registry& registry_;
  std::unique_ptr<grpc::Server> server_;
};

}  // namespace

absl::StatusOr<std::unique_ptr<Server>> Server::Start(const std::string& address,
                                                      Registry& registry) {
  if (const std::optional<std::string> path = SocketPath(address)) {
    RETURN_IF_ERROR(RequireUnusedSocket(*path));
  }
  auto server = std::make_unique<GrpcServer>(registry);
  RETURN_IF_ERROR(server->Listen(address));
  return server;
}

}  // namespace reprise
