// One client's state on one daemon.
#pragma once

#include <reprise/reprise.h>

#include <cstddef>
#include <cstdint>
#include <optional>
#include <reprise/array.hpp>
#include <reprise/buffer.hpp>
#include <reprise/daemon.hpp>
#include <reprise/error.hpp>
#include <reprise/executable.hpp>
#include <reprise/graph.hpp>
#include <reprise/handle.hpp>
#include <string>
#include <string_view>
#include <vector>

namespace reprise {
inline namespace cxx4 {

// How a description is written: as in a .txtpb, .json, .binpb or .py file.
enum class Format : reprise_format {
  kText = REPRISE_FORMAT_TEXT,
  kJson = REPRISE_FORMAT_JSON,
  kBinary = REPRISE_FORMAT_BINARY,
  kPython = REPRISE_FORMAT_PYTHON,
};

struct SessionOptions {
  // A gRPC address, or several with commas between. Without one: $REPRISE_SERVER, else the default
  // address for a named session, else a private daemon that ends with the session.
  std::string address{};
  // "auto", "cuda" or "cpu". A private daemon is started with it; any other must match it.
  std::string backend{};
  // The GPU of a private daemon.
  std::optional<int> device{};
  // A named session outlives its clients.
  std::string name{};
  // With a name: make the session (kAlreadyExists if it is there), not join it (else kNotFound).
  bool create = false;
  // The session may hold `kernel` nodes.
  bool kernels = false;
  TlsOptions tls{};
};

// Closes with its last handle of any kind, cancelling the replays that it has not finished.
class Session : public detail::Handle<reprise_session, reprise_session_free> {
 public:
  using Handle::Handle;

  static Session Open(const SessionOptions& options = {}) {
    reprise_session_options given{};
    given.struct_size = sizeof(given);
    given.address = options.address.c_str();
    given.backend = options.backend.c_str();
    given.name = options.name.c_str();
    given.create = options.create;
    given.kernels = options.kernels;
    given.has_device = options.device.has_value();
    given.device = options.device.value_or(0);
    const reprise_tls_options tls = detail::ToC(options.tls);
    given.tls = &tls;
    reprise_session* session = nullptr;
    detail::Check(reprise_session_open(&given, &session));
    return Session(session);
  }

  std::string address() const { return reprise_session_address(get()); }
  // "cuda" or "cpu".
  std::string backend() const { return reprise_session_backend(get()); }
  // How its large arrays travel: "shared_memory" or "stream".
  std::string transport() const { return reprise_session_transport(get()); }

  Buffer Zeros(Type type, const Shape& shape) const {
    reprise_buffer* buffer = nullptr;
    detail::Check(reprise_buffer_zeros(get(), static_cast<reprise_type>(type),
                                       shape.extents().data(), shape.extents().size(), &buffer));
    return Buffer(buffer);
  }
  template <typename T>
  Buffer Zeros(const Shape& shape) const {
    return Zeros(TypeOf<T>(), shape);
  }

  // Each makes a buffer with a copy of the caller's data: of any shape, of one axis, or sparse.
  Buffer Upload(View values, const Shape& shape) const {
    const reprise_array array = detail::ToC(values);
    reprise_buffer* buffer = nullptr;
    detail::Check(reprise_buffer_upload(get(), &array, shape.extents().data(),
                                        shape.extents().size(), &buffer));
    return Buffer(buffer);
  }
  Buffer Upload(View values) const { return Upload(values, {values.size()}); }
  Buffer Upload(const Csr& matrix) const {
    const reprise_array row_offsets = detail::ToC(matrix.row_offsets);
    const reprise_array columns = detail::ToC(matrix.columns);
    const reprise_array values = detail::ToC(matrix.values);
    reprise_buffer* buffer = nullptr;
    detail::Check(reprise_buffer_upload_csr(get(), matrix.rows, matrix.cols, &row_offsets, &columns,
                                            &values, matrix.index_base, &buffer));
    return Buffer(buffer);
  }

  // Reads and checks a description (a .txtpb, .json or .binpb file) or a program (FILE.py or
  // FILE.py:FUNCTION).
  Graph LoadFile(const std::string& path) const {
    reprise_graph* graph = nullptr;
    detail::Check(reprise_graph_load_file(get(), path.c_str(), &graph));
    return Graph(graph);
  }

  // The same from memory. `path` is not opened: it names the description in messages, where the
  // default is "<string>", and the files of modules are looked for beside it.
  Graph Load(std::string_view description, Format format = Format::kText,
             const std::string& path = {}) const {
    reprise_graph* graph = nullptr;
    detail::Check(reprise_graph_load(get(), description.data(), description.size(),
                                     static_cast<reprise_format>(format), path.c_str(), &graph));
    return Graph(graph);
  }

  // Waits for all earlier commands, and throws a failure among them.
  void Synchronize() const { detail::Check(reprise_session_synchronize(get())); }

  // Cancels the replay that is running now, and tells whether there was one.
  bool Cancel() const {
    int32_t was_running = 0;
    detail::Check(reprise_session_cancel(get(), &was_running));
    return was_running != 0;
  }

  // The executables that a named session held when it was joined, oldest first. They start out
  // released: only Destroy() removes one.
  std::vector<Executable> Executables() const {
    std::vector<Executable> executables;
    for (size_t i = 0; i < reprise_session_executable_count(get()); ++i) {
      reprise_executable* executable = nullptr;
      detail::Check(reprise_session_executable(get(), i, &executable));
      executables.emplace_back(executable);
    }
    return executables;
  }
};

}  // namespace cxx4
}  // namespace reprise
