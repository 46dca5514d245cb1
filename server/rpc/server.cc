#include "server/rpc/server.h"

#include <grpcpp/ext/proto_server_reflection_plugin.h>
#include <grpcpp/resource_quota.h>
#include <grpcpp/security/server_credentials.h>
#include <grpcpp/server.h>
#include <grpcpp/server_builder.h>

#include <limits>
#include <map>
#include <thread>
#include <utility>

#include "absl/strings/str_join.h"
#include "proto/address.h"
#include "proto/protocol.h"
#include "server/observe/log.h"
#include "server/rpc/acceptor.h"
#include "server/rpc/credentials.h"
#include "server/rpc/services.h"
#include "server/rpc/tcp_watch.h"

namespace reprise {
namespace {

// Each has a server, with a thread.
constexpr size_t kMaxUsers = 1024;

Caller LocalUser(uid_t user) { return {absl::StrCat("uid ", user), /*local=*/true}; }

absl::StatusOr<std::shared_ptr<grpc::ServerCredentials>> Credentials(const ServerOptions& options) {
  if (options.tls_cert.empty()) return grpc::InsecureServerCredentials();
  return WatchedCredentials(options.tls_cert, options.tls_key, options.tls_client_ca);
}

// Reflection is a plugin of every builder.
class NoPlugins : public grpc::ServerBuilderOption {
  void UpdateArguments(grpc::ChannelArguments*) override {}
  void UpdatePlugins(std::vector<std::unique_ptr<grpc::ServerBuilderPlugin>>* plugins) override {
    plugins->clear();
  }
};

// One grpc::Server. A call cannot be traced to its connection, so each Unix user has one.
struct Face {
  std::vector<std::unique_ptr<grpc::Service>> services;
  std::unique_ptr<grpc::experimental::PassiveListener> door;
  std::unique_ptr<grpc::Server> server;
};

class GrpcServer : public Server {
 public:
  GrpcServer(ServerOptions options, Registry& registry, Health& health)
      : options_(std::move(options)), registry_(registry), health_(health) {}

  ~GrpcServer() override {
    acceptor_.reset();
    // With no time at all, even idle clients would be told of an error.
    const auto deadline = std::chrono::system_clock::now() + std::chrono::milliseconds(200);
    std::vector<std::jthread> closers;
    const auto close = [&](Face& face) {
      if (face.server) closers.emplace_back([&face, deadline] { face.server->Shutdown(deadline); });
    };
    for (auto& [user, face] : users_) close(face);
    close(network_);
    close(probes_);
  }

  absl::Status Listen() {
    grpc::reflection::InitProtoReflectionServerBuilderPlugin();
    std::vector<std::unique_ptr<ListeningSocket>> sockets;
    std::vector<std::string> ports;
    for (const std::string& address : options_.addresses) {
      if (const std::optional<std::string> path = SocketPath(address)) {
        ASSIGN_OR_RETURN(sockets.emplace_back(), ListeningSocket::Bind(*path, options_.socket));
      } else {
        ports.push_back(address);
      }
    }
    RETURN_IF_ERROR(ListenOnPorts(ports));
    RETURN_IF_ERROR(ListenForProbes());
    acceptor_.emplace(std::move(sockets),
                      Acceptor::Handlers{
                          [this](uid_t user, Descriptor socket) { Admit(user, std::move(socket)); },
                          [this](uid_t user, std::string_view id) {
                            return registry_.ShareMemory(LocalUser(user), id);
                          }});
    return absl::OkStatus();
  }

 private:
  absl::Status ListenOnPorts(const std::vector<std::string>& ports) {
    if (ports.empty()) return absl::OkStatus();
    ASSIGN_OR_RETURN(credentials_, Credentials(options_));
    grpc::ServerBuilder builder;
    for (const std::string& port : ports) builder.AddListeningPort(port, credentials_);
    network_.services.push_back(NewRepriseService(registry_, std::nullopt));
    if (!Build(builder, network_))
      return absl::UnavailableError("cannot listen on " + Quoted(absl::StrJoin(ports, " and ")));
    if (!options_.keepalive) tcp_watch_ = WatchTcpPeers();
    return absl::OkStatus();
  }

  absl::Status ListenForProbes() {
    if (options_.health_address.empty()) return absl::OkStatus();
    grpc::ServerBuilder builder;
    builder.AddListeningPort(options_.health_address, grpc::InsecureServerCredentials());
    builder.SetOption(std::make_unique<NoPlugins>());
    // Anyone may call here.
    builder.SetResourceQuota(grpc::ResourceQuota().SetMaxThreads(64));
    if (Build(builder, probes_, /*max_message_bytes=*/1024)) return absl::OkStatus();
    return absl::UnavailableError("cannot serve health on " + Quoted(options_.health_address));
  }

  void Admit(uid_t user, Descriptor socket) {
    if (!users_.contains(user) && users_.size() < kMaxUsers) {
      Face& face = users_[user];
      grpc::ServerBuilder builder;
      builder.experimental().AddPassiveListener(grpc::InsecureServerCredentials(), face.door);
      face.services.push_back(NewRepriseService(registry_, LocalUser(user)));
      if (!Build(builder, face)) users_.erase(user);
    }
    const auto face = users_.find(user);
    const absl::Status status = face == users_.end()
                                    ? absl::ResourceExhaustedError("there are too many users")
                                    : face->second.door->AcceptConnectedFd(socket.release());
    if (!status.ok())
      Log(Level::kWarn, "connection refused",
          {{"uid", int64_t{user}}, {"cause", status.message()}});
  }

  bool Build(grpc::ServerBuilder& builder, Face& face, int max_message_bytes = kMaxMessageBytes) {
    constexpr int kNever = std::numeric_limits<int>::max();
    // A probe is never suspended, and anyone may hold a connection to its port.
    const std::chrono::nanoseconds ping =
        options_.keepalive.value_or(std::chrono::seconds(&face == &probes_ ? 10 : 0));
    const int ping_ms = std::chrono::ceil<std::chrono::milliseconds>(ping).count();
    const int answer_ms = ping_ms == 0 ? kNever : ping_ms + ping_ms / 2;
    for (const auto& [name, value] : std::initializer_list<std::pair<const char*, int>>{
             {GRPC_ARG_ALLOW_REUSEPORT, 0},
             {GRPC_ARG_KEEPALIVE_TIME_MS, ping_ms == 0 ? kNever : ping_ms},
             {GRPC_ARG_KEEPALIVE_TIMEOUT_MS, answer_ms},
             {"grpc.http2.ping_timeout_ms", answer_ms},
             {GRPC_ARG_KEEPALIVE_PERMIT_WITHOUT_CALLS, 1},
             {GRPC_ARG_HTTP2_MAX_PINGS_WITHOUT_DATA, 0},
             {GRPC_ARG_HTTP2_MIN_RECV_PING_INTERVAL_WITHOUT_DATA_MS, 1000},
             {GRPC_ARG_SERVER_HANDSHAKE_TIMEOUT_MS, 20'000},
             // A fixed window is what bounds a session's queue.
             {GRPC_ARG_HTTP2_BDP_PROBE, 0},
             {GRPC_ARG_HTTP2_STREAM_LOOKAHEAD_BYTES, kQueuedBytes},
             {GRPC_ARG_HTTP2_MAX_FRAME_SIZE, kQueuedBytes}}) {
      builder.AddChannelArgument(name, value);
    }
    builder.SetMaxReceiveMessageSize(max_message_bytes);
    builder.SetSyncServerOption(grpc::ServerBuilder::CQ_TIMEOUT_MSEC, 3'600'000);
    face.services.push_back(NewHealthService(health_, /*trusted=*/&face != &probes_));
    for (const auto& service : face.services) builder.RegisterService(service.get());
    face.server = builder.BuildAndStart();
    return face.server != nullptr;
  }

  const ServerOptions options_;
  std::shared_ptr<grpc::ServerCredentials> credentials_;
  Registry& registry_;
  Health& health_;
  Face network_;
  Face probes_;
  std::map<uid_t, Face> users_;  // the acceptor's, while there is one
  std::optional<Acceptor> acceptor_;
  std::jthread tcp_watch_;
};

}  // namespace

absl::Status CheckAccess(const ServerOptions& options) {
  for (const std::string& address : options.addresses) {
    if (SocketPath(address) || options.insecure || !options.tls_cert.empty()) continue;
    return Invalid("whoever reaches ", Quoted(address),
                   " could use this daemon; listen on unix:PATH, give --tls-cert, --tls-key and "
                   "--tls-client-ca, or pass --insecure");
  }
  return absl::OkStatus();
}

absl::StatusOr<std::unique_ptr<Server>> Server::Start(const ServerOptions& options,
                                                      Registry& registry, Health& health) {
  auto server = std::make_unique<GrpcServer>(options, registry, health);
  RETURN_IF_ERROR(server->Listen());
  return server;
}

}  // namespace reprise
