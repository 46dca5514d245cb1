#include "bench/echo.h"

#include <grpcpp/create_channel.h>
#include <grpcpp/generic/async_generic_service.h>
#include <grpcpp/generic/generic_stub.h>
#include <grpcpp/security/credentials.h>
#include <grpcpp/security/server_credentials.h>
#include <grpcpp/server.h>
#include <grpcpp/server_builder.h>

#include <chrono>
#include <cstdlib>
#include <stdexcept>
#include <string>

#include "bench/system.h"
#include "bench/timing.h"
#include "os/scoped_folder.h"

namespace reprise::bench {
namespace {

std::chrono::system_clock::time_point InAMinute() {
  return std::chrono::system_clock::now() + std::chrono::minutes(1);
}

// Waits for an operation, and tells whether it went well.
bool Await(grpc::CompletionQueue& queue) {
  void* tag = nullptr;
  bool ok = false;
  return queue.Next(&tag, &ok) && ok;
}

void Drain(grpc::CompletionQueue& queue) {
  queue.Shutdown();
  void* tag = nullptr;
  bool ok = false;
  while (queue.Next(&tag, &ok)) {
  }
}

std::shared_ptr<grpc::Channel> Connect(const std::string& socket) {
  grpc::ChannelArguments arguments;
  arguments.SetInt(GRPC_ARG_ENABLE_RETRIES, 0);
  arguments.SetInt(GRPC_ARG_INITIAL_RECONNECT_BACKOFF_MS, 100);
  auto channel =
      grpc::CreateCustomChannel("unix:" + socket, grpc::InsecureChannelCredentials(), arguments);
  if (!channel->WaitForConnected(InAMinute())) {
    throw std::runtime_error("the echo server did not start");
  }
  return channel;
}

}  // namespace

struct Echo::Parts {
  os::ScopedFolder folder;
  std::string socket = folder.path() / "s";
  Process server{{std::filesystem::read_symlink("/proc/self/exe"), "--echo_on=" + socket}};
  grpc::GenericStub stub{Connect(socket)};
  grpc::CompletionQueue queue;
  grpc::ClientContext context;
  std::unique_ptr<grpc::GenericClientAsyncReaderWriter> call =
      stub.PrepareCall(&context, "/Echo/Echo", &queue);
};

Echo::Echo() : parts_(std::make_unique<Parts>()) {
  parts_->call->StartCall(this);
  Await(parts_->queue);  // A failure shows in the first round trip.
}

Echo::~Echo() {
  parts_->context.TryCancel();
  Drain(parts_->queue);
}

double Echo::TimeRoundTrip() {
  const grpc::Slice payload(std::string(64, 'x'));
  const grpc::ByteBuffer sent(&payload, 1);
  grpc::ByteBuffer received;
  int done = 0;
  const double microseconds = Microseconds([&] {
    parts_->call->Read(&received, this);
    parts_->call->Write(sent, this);
    done += Await(parts_->queue);
    done += Await(parts_->queue);
  });
  if (done != 2 || received.Length() != payload.size()) {
    throw std::runtime_error("the echo server did not answer");
  }
  return microseconds;
}

void ServeEcho(const std::string& socket) {
  grpc::AsyncGenericService service;
  grpc::ServerBuilder builder;
  builder.AddListeningPort("unix:" + socket, grpc::InsecureServerCredentials());
  builder.RegisterAsyncGenericService(&service);
  const std::unique_ptr<grpc::ServerCompletionQueue> queue = builder.AddCompletionQueue();
  const std::unique_ptr<grpc::Server> server = builder.BuildAndStart();
  if (server == nullptr) throw std::runtime_error("cannot listen on " + socket);

  grpc::GenericServerContext context;
  grpc::GenericServerAsyncReaderWriter stream(&context);
  service.RequestCall(&context, &stream, queue.get(), queue.get(), &stream);
  void* tag = nullptr;
  bool open = false;
  queue->AsyncNext(&tag, &open, InAMinute());
  for (grpc::ByteBuffer message; open;) {
    stream.Read(&message, tag);
    if (!Await(*queue)) break;
    stream.Write(message, tag);
    open = Await(*queue);
  }
  std::_Exit(0);  // There is nothing to save, and no one to tell.
}

}  // namespace reprise::bench
