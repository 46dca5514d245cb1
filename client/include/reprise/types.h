// The constants and structs of libreprise's C interface. Include <reprise/reprise.h>.
//
// Structs change between releases in two ways only, so that old programs keep running:
//   - Options, which the caller makes, begin with `struct_size`. Set it to the struct's size and
//     zero the rest: zero is always the default.
//   - Records, which the library makes, may gain fields at the end. Lists of them hold pointers.
// reprise_array, reprise_read and reprise_monitor never change.
#pragma once

#include <stddef.h>
#include <stdint.h>

// Handles.
typedef struct reprise_session reprise_session;
typedef struct reprise_buffer reprise_buffer;
typedef struct reprise_graph reprise_graph;
typedef struct reprise_executable reprise_executable;
typedef struct reprise_replay reprise_replay;
typedef struct reprise_arguments reprise_arguments;

// The numbers are gRPC's.
typedef int32_t reprise_status;
enum {
  REPRISE_OK = 0,
  REPRISE_CANCELLED = 1,
  REPRISE_UNKNOWN = 2,
  REPRISE_INVALID_ARGUMENT = 3,
  REPRISE_DEADLINE_EXCEEDED = 4,
  REPRISE_NOT_FOUND = 5,
  REPRISE_ALREADY_EXISTS = 6,
  REPRISE_PERMISSION_DENIED = 7,
  REPRISE_RESOURCE_EXHAUSTED = 8,
  REPRISE_FAILED_PRECONDITION = 9,
  REPRISE_ABORTED = 10,
  REPRISE_OUT_OF_RANGE = 11,
  REPRISE_UNIMPLEMENTED = 12,
  REPRISE_INTERNAL = 13,
  REPRISE_UNAVAILABLE = 14,
  REPRISE_DATA_LOSS = 15,
  REPRISE_UNAUTHENTICATED = 16
};

typedef int32_t reprise_type;
enum {
  REPRISE_F64,
  REPRISE_F32,
  REPRISE_I32,
  REPRISE_I64,
  REPRISE_U32,
  REPRISE_U64,
  REPRISE_U8,
  // Only programs take these. A BOOL is one byte.
  REPRISE_BOOL,
  REPRISE_I8,
  REPRISE_I16,
  REPRISE_U16,
  // Two F64s or F32s, as C's `double complex` and `float complex` are.
  REPRISE_C128,
  REPRISE_C64
};

typedef int32_t reprise_format;
enum { REPRISE_FORMAT_TEXT, REPRISE_FORMAT_JSON, REPRISE_FORMAT_BINARY, REPRISE_FORMAT_PYTHON };

typedef int32_t reprise_loop_mode;
enum { REPRISE_LOOP_AUTO, REPRISE_LOOP_WHILE, REPRISE_LOOP_RESIDENT, REPRISE_LOOP_HOST };

typedef int32_t reprise_update_path;
enum { REPRISE_UPDATE_IN_PLACE, REPRISE_UPDATE_REBUILT };

// Why a loop or a replay stopped.
typedef int32_t reprise_reason;
enum {
  REPRISE_REASON_UNFINISHED,  // A loop that was under way when something else ended the replay.
  REPRISE_REASON_CONVERGED,
  REPRISE_REASON_COMPLETED,
  REPRISE_REASON_MAX_ITERATIONS,
  REPRISE_REASON_NON_FINITE,
  REPRISE_REASON_ABORTED,
  REPRISE_REASON_CANCELLED,
  REPRISE_REASON_TIMED_OUT
};

// ---- Records ----

typedef struct reprise_buffer_info {
  reprise_type type;
  int32_t sparse;
  const int64_t* shape;
  size_t rank;
  size_t count;  // Elements; for a sparse matrix, stored entries.
} reprise_buffer_info;

typedef struct reprise_param {
  const char* name;
  reprise_type type;  // REPRISE_F64 or REPRISE_I64: which field holds the default.
  double f64;
  int64_t i64;
} reprise_param;

// A buffer as a description declares it.
typedef struct reprise_declaration {
  const char* name;
  const char* const* shape;  // One expression an axis.
  size_t rank;
  reprise_type type;
  int32_t sparse;
  int32_t required;
  int32_t written;  // Some node writes it.
} reprise_declaration;

// What a graph takes.
typedef struct reprise_signature {
  const char* name;
  const reprise_param* const* params;
  size_t param_count;
  const reprise_declaration* const* buffers;
  size_t buffer_count;
  const char* const*
      warnings;  // What is legal, but almost surely a slip. Each starts with its place.
  size_t warning_count;
  // Of a program: the parameters that take their type from their argument, a number or a buffer.
  const char* const* open;
  size_t open_count;
  // Of a program's executable: how its value is made of buffers, as JSON. Else "".
  const char* returns;
  int32_t program;  // Its results are among the buffers of its executables only.
} reprise_signature;

typedef struct reprise_explanation {
  const char* text;
  const char* dot;  // For Graphviz.
  const char* json;
} reprise_explanation;

typedef struct reprise_executable_info {
  const reprise_signature* signature;
  int64_t instantiations;
  int64_t updates;  // Those that were patched in place.
  // A replay failed, was cut short or left a program's results unwritten, and none has run to its
  // end since.
  int32_t interrupted;
} reprise_executable_info;

typedef struct reprise_updated {
  reprise_update_path path;
  const char* cause;  // Why it was rebuilt.
} reprise_updated;

typedef struct reprise_monitor {
  const char* name;
  double value;
} reprise_monitor;

// The monitors that were due at one check of a loop.
typedef struct reprise_sample {
  const char* loop;
  int64_t iteration;
  const int64_t* outer_iterations;  // Of the loops around it, outermost first.
  size_t outer_count;
  const reprise_monitor* monitors;
  size_t monitor_count;
  int64_t dropped;  // Samples lost just before this one, because they were read too slowly.
} reprise_sample;

typedef struct reprise_snapshot_array {
  const char* name;
  reprise_type type;
  const int64_t* shape;  // Of a sparse matrix's values: one axis.
  size_t rank;
  const void* data;  // Row-major.
  size_t count;
} reprise_snapshot_array;

// Some arrays after one pass of a loop, or between two replays.
typedef struct reprise_snapshot {
  const reprise_snapshot_array* const* arrays;  // In the order of the names.
  size_t array_count;
  const char* loop;  // "" between replays.
  int64_t iteration;
  const int64_t* outer_iterations;  // Of the loops around it, outermost first.
  size_t outer_count;
  int32_t occurrence;   // Which of the loops that take snapshots it is, from 1.
  int32_t interrupted;  // Between replays: as in reprise_executable_info.
} reprise_snapshot;

typedef struct reprise_loop_result {
  const char* name;
  reprise_loop_mode mode;
  reprise_reason reason;  // This and `iterations` are of the last time the loop ran.
  int64_t iterations;
  int64_t total_iterations;
  const reprise_monitor* monitors;  // The last sample.
  size_t monitor_count;
  const char* message;  // Why it was ABORTED, or "".
} reprise_loop_result;

typedef struct reprise_result {
  reprise_reason reason;
  int32_t interrupted;  // A pass was cut short, so the written buffers are unspecified.
  int64_t iterations;   // This and `monitors` are of the last top-level loop that ran.
  const reprise_monitor* monitors;
  size_t monitor_count;
  const reprise_loop_result* const* loops;  // Those that ran, outer ones first.
  size_t loop_count;
  const char* stopped_in;  // The loop that ended the replay early, or "".
  double seconds;          // The replay alone, without transfers.
  const char* backend;
  int64_t instantiations;
  int64_t updates;
  int64_t dropped_samples;
  const char* summary;  // One line for people.
  const char* message;  // Why the replay was ABORTED, or "".
  // Counts the updates that have replaced a buffer of the executable's own, or its signature.
  int64_t revision;
  double
      setup_seconds;  // What set-ups have taken since the last replay. It is no part of `seconds`.
  int32_t checkpointed;          // The checkpoint's file has the point at which it has stopped.
  const char* checkpoint_error;  // Why the last checkpoint could not be written, or "".
} reprise_result;

typedef struct reprise_daemon_status {
  const char* version;
  const char* backend;
  const char* device;
  double uptime_seconds;
  int64_t sessions;
  int64_t running_replays;
  int64_t device_bytes;
  int64_t device_capacity_bytes;
  int64_t compilations;  // Runs of a compiler; a hit in the code cache is none.
  const char* address;
  const char* transport;   // How this client's large arrays would go: "shared_memory" or "stream".
  int64_t shared_bytes;    // Arrays that all its clients have moved through shared memory,
  int64_t streamed_bytes;  // and through streams.
  int32_t draining;        // It is shutting down, and opens no more sessions.
} reprise_daemon_status;

// One daemon of those that an address stands for.
typedef struct reprise_endpoint {
  const char* address;
  const char* server_name;  // For reprise_tls_options.
} reprise_endpoint;

typedef struct reprise_endpoint_list {
  const reprise_endpoint* const* endpoints;
  size_t count;
} reprise_endpoint_list;

typedef struct reprise_named_session {
  const char* name;
  const char* graph;  // The name of its newest executable's graph.
  int32_t running;
  int64_t replays;
  int64_t device_bytes;
  double idle_seconds;
} reprise_named_session;

typedef struct reprise_session_list {
  const reprise_named_session* const* sessions;
  size_t count;
} reprise_session_list;

// ---- What the caller passes ----

// `count` elements of the caller's memory.
typedef struct reprise_array {
  reprise_type type;
  const void* data;
  size_t count;
} reprise_array;

// All of a buffer's values, and `count` elements of the caller's memory to receive them.
typedef struct reprise_read {
  reprise_buffer* buffer;
  reprise_type type;
  void* data;
  size_t count;
} reprise_read;

// Mutual TLS, for addresses other than Unix sockets. Files are PEM. A string that is NULL or ""
// comes from $REPRISE_TLS_CERT, $REPRISE_TLS_KEY, $REPRISE_TLS_CA or $REPRISE_TLS_SERVER_NAME. With
// no file at all there is no TLS.
typedef struct reprise_tls_options {
  size_t struct_size;
  const char* cert;         // The file of the client's certificate chain.
  const char* key;          // The file of its private key.
  const char* ca;           // The file of the authorities that may vouch for the daemon.
  const char* server_name;  // The name in the daemon's certificate, if the address has another.
} reprise_tls_options;

// For its strings, NULL is the same as "".
typedef struct reprise_session_options {
  size_t struct_size;
  // A gRPC address, or several with commas between. Without one: $REPRISE_SERVER, else the default
  // address for a named session, else a private daemon that ends with the session.
  const char* address;
  // "auto", "cuda" or "cpu". A private daemon is started with it; any other must match it.
  const char* backend;
  // A named session outlives its clients.
  const char* name;
  int32_t create;      // With a name: make the session, not join it.
  int32_t kernels;     // The session may hold `kernel` nodes.
  int32_t has_device;  // A private daemon uses the GPU numbered `device`.
  int32_t device;
  const reprise_tls_options* tls;  // May be NULL.
} reprise_session_options;

// What these are given is valid during the call. Returning anything but 0 cancels the replay.
typedef int32_t (*reprise_progress_fn)(const reprise_sample* sample, void* user_data);
typedef int32_t (*reprise_snapshot_fn)(const reprise_snapshot* snapshot, void* user_data);

// For its strings, NULL is the same as "".
typedef struct reprise_replay_options {
  size_t struct_size;
  reprise_progress_fn on_progress;  // Runs on the thread that waits for the replay.
  void* user_data;
  const reprise_read* reads;  // Filled after the replay, unless that is `interrupted`.
  size_t read_count;
  double timeout_seconds;  // 0 for no limit.

  // Gets those buffers, or variables of a program, after every `snapshot_every` passes of the
  // outermost loop or a named one. It runs like `on_progress`, but the replay waits for it.
  reprise_snapshot_fn on_snapshot;
  const char* const* snapshot_names;
  size_t snapshot_count;
  int64_t snapshot_every;
  const char* snapshot_loop;

  // The file in which to save a replay that is cancelled or timed out, and, unless it is 0, also
  // every `checkpoint_seconds`.
  const char* checkpoint;
  double checkpoint_seconds;
  // The file to go on from, which is read before the call returns. If it is `checkpoint` too, it
  // need not exist, and it also gets a replay that has ended.
  const char* resume;
} reprise_replay_options;
