// The standard gRPC services, and commands that libreprise would never send.

#include <google/protobuf/text_format.h>
#include <grpcpp/create_channel.h>
#include <grpcpp/generic/generic_stub.h>
#include <grpcpp/security/credentials.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <future>
#include <list>
#include <memory>
#include <stdexcept>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "proto/address.h"
#include "proto/health/health.pb.h"
#include "proto/mailbox.h"
#include "proto/service.grpc.pb.h"
#include "proto/window.h"
#include "tests/grpc/rig.h"

namespace reprise::test {
namespace {

using ::testing::HasSubstr;

std::shared_ptr<grpc::Channel> Connect(const Daemon& daemon) {
  return grpc::CreateChannel(daemon.address(), grpc::InsecureChannelCredentials());
}

// Sends one encoded message to any method, and returns the one that comes back.
std::string Call(const std::string& method, const std::string& request) {
  grpc::GenericStub stub(Connect(SharedDaemon()));
  grpc::ClientContext context;
  const grpc::Slice slice(request);
  const grpc::ByteBuffer sent(&slice, 1);
  grpc::ByteBuffer received;
  std::promise<grpc::Status> done;
  stub.UnaryCall(&context, method, {}, &sent, &received,
                 [&](const grpc::Status& status) { done.set_value(status); });
  const grpc::Status status = done.get_future().get();
  grpc::Slice reply;
  EXPECT_TRUE(status.ok() && received.DumpToSingleSlice(&reply).ok()) << status.error_message();
  return {reply.begin(), reply.end()};
}

// An encoded message with one short string field.
std::string WithField(int number, const std::string& text) {
  return std::string{static_cast<char>(number << 3 | 2), static_cast<char>(text.size())} + text;
}

TEST(StandardServicesTest, Health) {
  using grpc::health::v1::HealthCheckResponse;
  for (const char* service : {"", "reprise.v1.Reprise"}) {
    HealthCheckResponse response;
    ASSERT_TRUE(
        response.ParseFromString(Call("/grpc.health.v1.Health/Check", WithField(1, service))));
    EXPECT_EQ(response.status(), HealthCheckResponse::SERVING) << service;
  }
}

TEST(StandardServicesTest, Reflection) {
  const std::string method = "/grpc.reflection.v1.ServerReflection/ServerReflectionInfo";
  constexpr int kFileContainingSymbol = 4;
  constexpr int kListServices = 7;
  EXPECT_THAT(Call(method, WithField(kListServices, "*")), HasSubstr("reprise.v1.Reprise"));
  EXPECT_THAT(Call(method, WithField(kFileContainingSymbol, "reprise.v1.Reprise")),
              HasSubstr("max_iterations"));
  EXPECT_THAT(Call(method, WithField(kFileContainingSymbol, "grpc.health.v1.Health")),
              HasSubstr("HealthCheckResponse"));
}

// A session's stream, which takes commands in text format.
class Stream {
 public:
  explicit Stream(const Daemon& daemon = SharedDaemon())
      : stub_(v1::Reprise::NewStub(Connect(daemon))), stream_(stub_->Session(&context_)) {}
  Stream(const Stream&) = delete;
  Stream& operator=(const Stream&) = delete;
  ~Stream() { context_.TryCancel(); }

  void Send(const std::string& text) {
    v1::Command command;
    ASSERT_TRUE(google::protobuf::TextFormat::ParseFromString(text, &command)) << text;
    Send(command);
  }
  void Send(v1::Command command) {
    command.set_sequence(++sequence_);
    EXPECT_TRUE(stream_->Write(command));
  }

  // For a command that has gone another way.
  void Skip() { ++sequence_; }

  // The next event, which belongs to the last command.
  v1::Event Next() {
    v1::Event event;
    if (!stream_->Read(&event)) throw std::runtime_error("the stream has ended");
    EXPECT_EQ(event.sequence(), sequence_);
    return event;
  }

  v1::Reply Ask(const std::string& text) {
    Send("wait: true " + text);
    v1::Event event = Next();
    while (!event.has_reply()) event = Next();
    return event.reply();
  }

  // Each returns the new object's handle.
  std::string Buffer(const std::string& fields) {
    return std::to_string(Ask("create_buffer { " + fields + " }").buffer().handle());
  }
  std::string Graph(const std::string& fields) {
    return std::to_string(Ask("load_graph { graph { " + fields + " } }").graph().handle());
  }
  std::string Executable(const std::string& graph) {
    return std::to_string(Ask("instantiate { graph: " + graph + " }").executable().handle());
  }

  void ExpectError(const std::string& text, grpc::StatusCode code, const std::string& message) {
    const v1::Error error = Ask(text).error();
    EXPECT_EQ(error.code(), code) << text;
    EXPECT_THAT(error.message(), HasSubstr(message)) << text;
  }

 private:
  std::unique_ptr<v1::Reprise::Stub> stub_;
  grpc::ClientContext context_;
  std::unique_ptr<grpc::ClientReaderWriter<v1::Command, v1::Event>> stream_;
  uint64_t sequence_ = 0;
};

TEST(OpenTest, ComesFirst) {
  Stream().ExpectError("synchronize {}", grpc::FAILED_PRECONDITION, "must be Open");
}

// Google's own messages must be able to read it, so this compares bytes.
TEST(ErrorInfoTest, AFailedRpcHasOneInItsDetails) {
  grpc::ClientContext context;
  v1::DestroySessionResponse response;
  const grpc::Status status =
      v1::Reprise::NewStub(Connect(SharedDaemon()))->DestroySession(&context, {}, &response);
  const std::string info = WithField(1, "SESSION_NOT_FOUND") + WithField(2, "reprise");
  const std::string any =
      WithField(1, "type.googleapis.com/google.rpc.ErrorInfo") + WithField(2, info);
  EXPECT_EQ(status.error_details(),
            "\x08\x05" + WithField(2, status.error_message()) + WithField(3, any));
}

// The file that the daemon answers with, or -1.
int AskForWindow(const std::string& request) {
  const sockaddr_un address = *SocketAddress(*SocketPath(SharedDaemon().address()));
  const int line = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
  EXPECT_EQ(connect(line, reinterpret_cast<const sockaddr*>(&address), sizeof(address)), 0);
  send(line, request.data(), request.size(), MSG_NOSIGNAL);
  const int file = ReceiveFile(line);
  close(line);
  return file;
}

TEST(WindowTest, IsGivenOnceIsSealedAndBoundsEveryRange) {
  Stream stream;
  const std::string id = stream.Ask("open {}").opened().session_id();
  const std::string buffer = stream.Buffer("shape: 5000000 type: U8");
  const std::string write = "write { buffer: " + buffer + " shared { ";
  stream.ExpectError(write + "size: 8 } }", grpc::FAILED_PRECONDITION, "no shared memory");
  EXPECT_EQ(AskForWindow(WindowRequest("0123")), -1);
  EXPECT_EQ(AskForWindow("rubbish"), -1);
  const int file = AskForWindow(WindowRequest(id));
  EXPECT_EQ(AskForWindow(WindowRequest(id)), -1);
  const std::unique_ptr<Window> window = Window::Map(file);
  ASSERT_NE(window, nullptr);
  EXPECT_NE(ftruncate(file, 0), 0);
  close(file);

  for (const std::string& range :
       {absl::StrCat("size: ", kPieceBytes + 1), absl::StrCat("size: 2 position: ", kRingBytes - 1),
        std::string("size: 0xffffffffffffffff position: 1")}) {
    stream.ExpectError(write + range + " } }", grpc::OUT_OF_RANGE, "no piece of the shared memory");
  }
  // What the client does to the memory afterwards, counters and all, changes no buffer.
  std::ranges::fill(*window->to_daemon().At(64, 3), std::byte{'a'});
  EXPECT_FALSE(stream.Ask(write + "position: 64 size: 3 } }").has_error());
  std::ranges::fill(window->bytes(), std::byte{0xff});
  stream.Send("read { buffer: " + buffer + " size: 4 shared: true }");
  const v1::SharedRange range = stream.Next().data().shared();
  const std::span bytes = window->to_client().At(range.position(), range.size()).value();
  EXPECT_EQ(std::string(reinterpret_cast<char*>(bytes.data()), bytes.size()),
            std::string("aaa", 4));
}

TEST(MailboxTest, TakesCommandsAndAnswersBesideTheStreamAndRubbishEndsOnlyItsSession) {
  Stream stream;
  const std::string request =
      WindowRequest(absl::StrCat(stream.Ask("open {}").opened().session_id(), kMailboxSuffix));
  const int file = AskForWindow(request);
  EXPECT_EQ(AskForWindow(request), -1);
  const Mailbox::Mapping mailbox = Mailbox::Map(file);
  ASSERT_NE(mailbox, nullptr);
  EXPECT_NE(ftruncate(file, 0), 0);
  close(file);

  BoxSender sender(mailbox->to_daemon);
  BoxReceiver receiver(mailbox->to_client);
  v1::Command command;
  command.mutable_synchronize();
  // A command that finds the daemon's box closed takes the stream. This end never closes its own.
  int through_box = 0;
  for (int round = 0; round < 50; ++round) {
    command.set_sequence(round + 2);
    sender.Send(&command) ? (++through_box, stream.Skip()) : stream.Send(command);
    ASSERT_TRUE(
        receiver.Listen(std::chrono::steady_clock::now() + std::chrono::seconds(60), false));
    const std::string* bytes = receiver.Take();
    ASSERT_EQ(bytes != nullptr, round > 0);
    v1::Event event;
    ASSERT_TRUE(
        event.ParseFromString(bytes != nullptr ? *bytes : stream.Next().SerializeAsString()));
    EXPECT_EQ(event.sequence(), command.sequence());
    receiver.OpenForNext();
  }
  EXPECT_GT(through_box, 0);

  std::ranges::fill(mailbox->to_daemon.bytes, std::byte{0xff});
  mailbox->to_daemon.size = UINT32_MAX;
  const bool was_open = mailbox->to_daemon.state.exchange(51 << 2 | 2) != 0;
  sender.Send(nullptr);
  if (was_open) {
    EXPECT_THROW(stream.Next(), std::runtime_error);
  }
  EXPECT_TRUE(Stream().Ask("open {}").has_opened());
}

class ProtocolTest : public ::testing::Test, public Stream {
 protected:
  void SetUp() override { ASSERT_TRUE(Ask("open {}").has_opened()); }
  void TearDown() override { EXPECT_FALSE(Ask("synchronize {}").has_error()); }
};

TEST_F(ProtocolTest, CommandsOutOfPlace) {
  ExpectError("open {}", grpc::FAILED_PRECONDITION, "already open");
  ExpectError("", grpc::UNIMPLEMENTED, "does not know the command");
}

TEST_F(ProtocolTest, ABatchRunsInOrderAndAClientThatTakesNoneGetsNone) {
  const std::string buffer = Buffer("shape: 2 type: U8");
  const std::string write = "earlier { write { buffer: " + buffer + " data: ";
  const std::string read = "read { buffer: " + buffer + " size: 2 }";
  ExpectError("earlier { destroy {} " + write + "'xx' } } } " + read, grpc::INVALID_ARGUMENT,
              "a batch cannot hold another");
  Send(write + "'ab' } } " + write + "'c' } } " + read);
  EXPECT_EQ(Next().data().data(), "cb");
  EXPECT_TRUE(Next().has_reply());
}

TEST_F(ProtocolTest, NumbersThatNoEnumHas) {
  const std::string buffer = Buffer("shape: 4");
  const std::string graph = Graph("");
  constexpr grpc::StatusCode kInvalid = grpc::INVALID_ARGUMENT;
  ExpectError("create_buffer { type: 99 }", kInvalid, "no type number 99");
  ExpectError("create_buffer { shape: [1, 1] sparse { index_type: -1 } }", kInvalid, "number -1");
  ExpectError("load_graph { graph { buffers { name: 'x' type: 17 } } }", kInvalid,
              "type number 17");
  ExpectError("read { buffer: " + buffer + " part: 3 }", kInvalid, "no part number 3");
  ExpectError("write { buffer: " + buffer + " part: 3 }", kInvalid, "no part number 3");
  for (const std::string command : {"instantiate", "explain"}) {
    ExpectError(absl::StrCat(command, " { graph: ", graph, " arguments { loop_mode: 9 } }"),
                kInvalid, "no loop mode number 9");
  }
}

TEST_F(ProtocolTest, AFieldFromANewerClientIsRefused) {
  v1::Command command;
  v1::Node& node = *command.mutable_load_graph()->mutable_graph()->add_nodes();
  ASSERT_TRUE(node.mutable_empty()->ParseFromString(WithField(9, "new")));
  Send(command);
  EXPECT_THAT(Next().reply().error().message(), HasSubstr("unknown field number 9"));
}

TEST_F(ProtocolTest, ShapesAndRanges) {
  ExpectError("create_buffer { shape: -1 }", grpc::INVALID_ARGUMENT, "negative");
  ExpectError("create_buffer { shape: [1, 1, 1, 1, 1, 1, 1, 1, 1] }", grpc::INVALID_ARGUMENT,
              "at most 8 axes");
  ExpectError("create_buffer { shape: [4294967296, 4294967296] }", grpc::RESOURCE_EXHAUSTED,
              "too large");
  const std::string buffer = Buffer("shape: 4");
  const std::string copy = "copy { source: " + buffer + " target: " + buffer;
  for (const std::string& command : {
           "write { buffer: " + buffer + " offset: 31 data: 'ab' }",
           "write { buffer: " + buffer + " offset: 0xffffffffffffffff data: 'ab' }",
           "read { buffer: " + buffer + " size: 33 }",
           "read { buffer: " + buffer + " offset: 8 size: 0xfffffffffffffff8 }",
           copy + " source_offset: 32 size: 8 }",
           copy + " target_offset: 32 size: 8 }",
       }) {
    ExpectError(command, grpc::OUT_OF_RANGE, "outside the buffer, which has 32");
  }
  ExpectError(copy + " target_offset: 8 size: 16 }", grpc::INVALID_ARGUMENT, "overlap");
  ExpectError("seal_pattern { buffer: " + buffer + " }", grpc::INVALID_ARGUMENT, "dense");
}

TEST_F(ProtocolTest, APatternIsWrittenInOrderSealedAndThenFixed) {
  const std::string matrix = Buffer("shape: [1, 1] sparse { nonzeros: 1 index_type: I32 }");
  const std::string offsets = "write { buffer: " + matrix + " part: ROW_OFFSETS ";
  const std::string columns = "write { buffer: " + matrix + R"( part: COLUMNS data: '\0\0\0\0' })";
  const std::string seal = "seal_pattern { buffer: " + matrix + " }";
  const std::string explain =
      "explain { graph: " + Graph("buffers { name: 'A' shape: ['n', 'n'] sparse: true }") +
      " arguments { values { name: 'A' buffer: " + matrix + " } } }";
  ExpectError(explain, grpc::INVALID_ARGUMENT, "is not sealed");
  ExpectError("read { buffer: " + matrix + " part: COLUMNS size: 8 }", grpc::FAILED_PRECONDITION,
              "is not sealed");
  ExpectError(offsets + "offset: 4 data: 'abcd' }", grpc::INVALID_ARGUMENT, "from start to end");
  Send(offsets + R"(data: '\0\0\0\0\1\0\0\0' })");
  ExpectError(seal, grpc::INVALID_ARGUMENT, "needs 1 column indices, but has 0");
  Send(columns);
  ExpectError(columns, grpc::INVALID_ARGUMENT, "from start to end");
  EXPECT_FALSE(Ask(seal).has_error());
  EXPECT_TRUE(Ask(explain).has_explanation());
  ExpectError(columns, grpc::FAILED_PRECONDITION, "cannot change");
}

TEST_F(ProtocolTest, AHandleResolvesOnlyAsItsKindAndInItsSession) {
  const std::string buffer = Buffer("shape: 4");
  ExpectError("replay { executable: " + buffer + " }", grpc::NOT_FOUND, "no executable");
  ExpectError("instantiate { graph: " + buffer + " }", grpc::NOT_FOUND, "no graph");
  Stream other;
  other.Ask("open {}");
  EXPECT_NE(other.Buffer("shape: 4"), buffer);
  other.ExpectError("read { buffer: " + buffer + " }", grpc::NOT_FOUND, "no buffer");
  other.ExpectError("destroy { handle: " + buffer + " }", grpc::NOT_FOUND, buffer);
  EXPECT_FALSE(Ask("destroy { handle: " + buffer + " }").has_error());
  EXPECT_NE(Buffer("shape: 4"), buffer);
  ExpectError("destroy { handle: " + buffer + " }", grpc::NOT_FOUND, buffer);
}

// With one session allowed, a daemon takes 1,025 streams.
TEST(SessionLockTest, StreamsThatLeaveWhileTheyWaitForItGiveUpTheirPlaces) {
  const Daemon daemon({"--max-sessions", "1"});
  const BackgroundReplay endless = daemon.Open({.name = "job", .create = true})
                                       .Load(kCounter)
                                       .Instantiate({{"passes", kEndless}})
                                       .Start();
  ASSERT_TRUE(daemon.Runs(1));
  const auto stub = v1::Reprise::NewStub(Connect(daemon));
  v1::Command join;
  join.mutable_open()->set_name("job");
  std::list<grpc::ClientContext> contexts;
  std::vector<std::unique_ptr<grpc::ClientReaderWriter<v1::Command, v1::Event>>> streams;
  const auto add_streams = [&] {
    for (int k = 0; k < 256; ++k)
      streams.emplace_back(stub->Session(&contexts.emplace_back()))->Write(join);
  };
  // Only a stream that has a place can be told about the session.
  const auto refusal = [&] {
    try {
      daemon.Open({.name = "other"});
    } catch (const Error& error) {
      return error.reason();
    }
    return std::string();
  };
  EXPECT_TRUE(Eventually([&] {
    add_streams();
    return refusal() == "TOO_MANY_SESSIONS";
  }));
  for (grpc::ClientContext& context : contexts) context.TryCancel();
  EXPECT_TRUE(Eventually([&] { return refusal() == "SESSION_NOT_FOUND"; }));
  EXPECT_EQ(daemon.Status().running_replays, 1);
}

TEST(AbsentReaderTest, NeitherHoldsUpTheReplayNorGrowsTheDaemon) {
  // As messages, its samples would take about 100 MB.
  constexpr int64_t kPasses = 3'000'000;
  const Daemon daemon;
  Stream stream(daemon);
  stream.Ask("open {}");
  const std::string executable =
      stream.Executable(stream.Graph("nodes { loop { max_iterations: '" + std::to_string(kPasses) +
                                     "' monitors { name: 'residual' value: 'iteration' } } }"));
  stream.ExpectError("replay { timeout_seconds: nan executable: " + executable + " }",
                     grpc::INVALID_ARGUMENT, "a time limit cannot be");
  [[maybe_unused]] const int64_t resident = ResidentBytes(daemon.pid());
  stream.Send("replay { progress: true executable: " + executable + " }");
  ASSERT_TRUE(stream.Next().has_progress());
  ASSERT_TRUE(daemon.Runs(0));
#if !defined(__SANITIZE_ADDRESS__) && !defined(__SANITIZE_THREAD__)  // They hold memory themselves.
  EXPECT_LT(ResidentBytes(daemon.pid()) - resident, 16 << 20);
#endif

  int64_t last = 0;
  v1::Event event = stream.Next();
  for (; event.has_progress(); event = stream.Next())
    last = event.progress().samples().rbegin()->iteration();
  EXPECT_EQ(last, kPasses);
  EXPECT_EQ(event.reply().result().iterations(), kPasses);
  EXPECT_GT(event.reply().result().dropped_samples(), kPasses / 2);
}

}  // namespace
}  // namespace reprise::test
