// The C interface of libreprise (C99). C++ programs include <reprise/reprise.hpp>.
//
// Errors. A function that can fail returns a status, and reprise_last_error() then has the message.
// Its outputs are set only on success. Null pointers are refused, unless said to be allowed; a
// function without a status answers one with NULL or 0.
//
// Order. A session runs its commands in the order of the calls. Functions marked "Does not wait"
// return once their input is copied. If the daemon refuses such a command, those up to the next
// call that waits are skipped, and that call does nothing but report the failure.
//
// Ownership. Each handle is freed once, by its own _free function, in any order: a handle keeps its
// session open, and an executable keeps its buffers alive. A record that comes back through an
// output is the caller's to pass to reprise_free(). All of these accept NULL.
//
// Threads. Any thread may call any function, also while another waits in the same session, but
// nothing may be in use while it is freed. Handles do not survive fork().
#pragma once

#include <reprise/types.h>

#ifdef __cplusplus
extern "C" {
#endif

const char* reprise_version(void);

// The message of this thread's latest failure, valid until its next one.
const char* reprise_last_error(void);
// The daemon's name for that failure, such as "TOO_MANY_SESSIONS", or "" if it gave none.
const char* reprise_last_error_reason(void);

// Frees a record, with all that it points to.
void reprise_free(const void* record);

// Names as the command line spells them, or "?" for a number that has none.
const char* reprise_status_name(reprise_status status);
const char* reprise_type_name(reprise_type type);
const char* reprise_reason_name(reprise_reason reason);
const char* reprise_loop_mode_name(reprise_loop_mode mode);
const char* reprise_update_path_name(reprise_update_path path);

// The bytes of one element, or 0 for a number that is no type.
size_t reprise_type_size(reprise_type type);

// ---- Sessions ----

// `options` may be NULL.
reprise_status reprise_session_open(const reprise_session_options* options,
                                    reprise_session** session);

// The session closes with its last handle of any kind, cancelling the replays it has not finished.
void reprise_session_free(reprise_session* session);

// Both live as long as the handle. The back end is "cuda" or "cpu".
const char* reprise_session_address(const reprise_session* session);
const char* reprise_session_backend(const reprise_session* session);

// How the session's large arrays travel: "shared_memory" or "stream". The text is static.
const char* reprise_session_transport(reprise_session* session);

// Waits for all earlier commands.
reprise_status reprise_session_synchronize(reprise_session* session);

// Cancels the replay that is running now, if any. `was_running` may be NULL.
reprise_status reprise_session_cancel(reprise_session* session, int32_t* was_running);

// The executables that a named session held when it was joined, oldest first. Their handles start
// out released: see reprise_executable_release().
size_t reprise_session_executable_count(const reprise_session* session);
reprise_status reprise_session_executable(reprise_session* session, size_t index,
                                          reprise_executable** executable);

// ---- Buffers ----
//
// Dense arrays are row-major, with 0 to 8 axes. A row is one step along the first axis. The values
// of a sparse matrix are its stored entries, in the order they were uploaded. Nothing is converted:
// the caller's array must have the buffer's type and exactly the elements asked for.

reprise_status reprise_buffer_zeros(reprise_session* session, reprise_type type,
                                    const int64_t* shape, size_t rank, reprise_buffer** buffer);
reprise_status reprise_buffer_upload(reprise_session* session, const reprise_array* values,
                                     const int64_t* shape, size_t rank, reprise_buffer** buffer);

// A matrix in compressed sparse rows. Each index array has 32- or 64-bit integers that count from
// `index_base`, 0 or 1. Columns may come in any order within a row, and repeated ones add up.
reprise_status reprise_buffer_upload_csr(reprise_session* session, int64_t rows, int64_t cols,
                                         const reprise_array* row_offsets,
                                         const reprise_array* columns, const reprise_array* values,
                                         int32_t index_base, reprise_buffer** buffer);

// Lives as long as the handle.
const reprise_buffer_info* reprise_buffer_get_info(const reprise_buffer* buffer);

// Replace all values, or as many whole rows of a dense array as `values` holds. Do not wait.
reprise_status reprise_buffer_write(reprise_buffer* buffer, const reprise_array* values);
reprise_status reprise_buffer_write_rows(reprise_buffer* buffer, int64_t first_row,
                                         const reprise_array* values);

// Read all values, or as many whole rows of a dense array as `count` elements make.
reprise_status reprise_buffer_read(reprise_buffer* buffer, reprise_type type, void* data,
                                   size_t count);
reprise_status reprise_buffer_read_rows(reprise_buffer* buffer, int64_t first_row,
                                        reprise_type type, void* data, size_t count);

// Reads the pattern of a sparse matrix, counted from 0.
reprise_status reprise_buffer_read_pattern(reprise_buffer* buffer, int64_t* row_offsets,
                                           size_t row_offset_count, int64_t* columns,
                                           size_t column_count);

// Copy on the device, between buffers of one type: all values of one with as many, or rows of equal
// length. The ranges must not overlap. Do not wait.
reprise_status reprise_buffer_copy(reprise_buffer* target, reprise_buffer* source);
reprise_status reprise_buffer_copy_rows(reprise_buffer* target, int64_t target_row,
                                        reprise_buffer* source, int64_t source_row, int64_t rows);

// Gives the buffer up now; it goes once no executable uses it. The handle is then stale, which
// makes its commands fail with REPRISE_NOT_FOUND, and must still be freed. Does not wait.
reprise_status reprise_buffer_destroy(reprise_buffer* buffer);

// Destroys the buffer, unless that is done, and frees the handle.
void reprise_buffer_free(reprise_buffer* buffer);

// ---- Arguments ----
//
// A list of values by name, which one thread at a time may use. A number sets a parameter or an
// extent, or fills a buffer that the executable makes. Functions that take a list copy it, and
// accept NULL for an empty one.

reprise_status reprise_arguments_create(reprise_arguments** arguments);
reprise_status reprise_arguments_add_f64(reprise_arguments* arguments, const char* name,
                                         double value);
reprise_status reprise_arguments_add_i64(reprise_arguments* arguments, const char* name,
                                         int64_t value);
reprise_status reprise_arguments_add_u64(reprise_arguments* arguments, const char* name,
                                         uint64_t value);
// The buffer must be of the session that the list is used in, and not be destroyed until then.
reprise_status reprise_arguments_add_buffer(reprise_arguments* arguments, const char* name,
                                            reprise_buffer* buffer);
reprise_status reprise_arguments_set_loop_mode(reprise_arguments* arguments,
                                               reprise_loop_mode mode);
void reprise_arguments_free(reprise_arguments* arguments);

// ---- Graphs ----

// Reads and checks a description (a .txtpb, .json or .binpb file) or a program (FILE.py or
// FILE.py:FUNCTION, with the files that it imports from beside it).
reprise_status reprise_graph_load_file(reprise_session* session, const char* path,
                                       reprise_graph** graph);

// The same from memory. `path`, which may be NULL, is not opened: it names the description in
// messages, and the files of modules are looked for beside it.
reprise_status reprise_graph_load(reprise_session* session, const void* data, size_t size,
                                  reprise_format format, const char* path, reprise_graph** graph);

// Does the description in a file need a session opened with `kernels`? Needs no daemon.
reprise_status reprise_file_needs_kernels(const char* path, int32_t* needs_kernels);

// Lives as long as the handle.
const reprise_signature* reprise_graph_signature(const reprise_graph* graph);

// Shows the plan, compiling nothing. Inputs may be missing.
reprise_status reprise_graph_explain(reprise_graph* graph, const reprise_arguments* arguments,
                                     const reprise_explanation** explanation);

// The same, but `text` is the graph in each of the compiler's intermediate forms, which may change
// with any release. `dot` and `json` are empty.
reprise_status reprise_graph_explain_ir(reprise_graph* graph, const reprise_arguments* arguments,
                                        const reprise_explanation** explanation);

// Nothing runs until the executable is replayed.
reprise_status reprise_graph_instantiate(reprise_graph* graph, const reprise_arguments* arguments,
                                         reprise_executable** executable);

// As for buffers. The graph's executables live on.
reprise_status reprise_graph_destroy(reprise_graph* graph);
void reprise_graph_free(reprise_graph* graph);

// ---- Executables ----

reprise_status reprise_executable_describe(reprise_executable* executable,
                                           const reprise_executable_info** info);

// Makes a new handle for the buffer that the executable has under `name` now.
reprise_status reprise_executable_buffer(reprise_executable* executable, const char* name,
                                         reprise_buffer** buffer);

// Changes the executable, atomically, for later replays. What is not given keeps its value. `graph`
// is NULL, or another graph of identical topology. Does not wait if `updated` is NULL.
reprise_status reprise_executable_update(reprise_executable* executable, reprise_graph* graph,
                                         const reprise_arguments* arguments,
                                         const reprise_updated** updated);

// Runs the executable and waits. Not converging is a result, not a failure. `options` may be NULL.
reprise_status reprise_executable_replay(reprise_executable* executable,
                                         const reprise_replay_options* options,
                                         const reprise_result** result);

// Queues a replay and returns. The arrays of the options' reads belong to the library, and
// `user_data` must stay valid, until the replay has been awaited or freed.
reprise_status reprise_executable_start(reprise_executable* executable,
                                        const reprise_replay_options* options,
                                        reprise_replay** replay);

// Reads buffers by name, all from one moment. If another client's replay is running, that is
// between two passes of its outermost loop.
reprise_status reprise_executable_snapshot(reprise_executable* executable, const char* const* names,
                                           size_t count, const reprise_snapshot** snapshot);

// From now on, freeing the handle leaves the executable in its session, for a later client to join.
reprise_status reprise_executable_release(reprise_executable* executable);

// As for buffers. Replays that are already queued still run.
reprise_status reprise_executable_destroy(reprise_executable* executable);
void reprise_executable_free(reprise_executable* executable);

// ---- Replays in the background ----

// Delivers progress for up to `seconds`, and tells whether the replay has ended. 0 only polls.
reprise_status reprise_replay_wait_for(reprise_replay* replay, double seconds, int32_t* done);

// Delivers progress until the replay has ended. Asking again gives the same outcome.
reprise_status reprise_replay_await(reprise_replay* replay, const reprise_result** result);

// Asks the replay to stop, whether it runs or is still queued. Harmless once it has ended.
reprise_status reprise_replay_cancel(reprise_replay* replay);

// A replay that has not ended still runs, but its progress, reads and result are dropped. A failure
// that was never awaited is reported by the session's next call that waits.
void reprise_replay_free(reprise_replay* replay);

// ---- Daemons ----
//
// These need no session and never queue behind one. An `address` of NULL or "" stands for
// $REPRISE_SERVER, else the address that `reprised` listens on by default. They see only the
// caller's own named sessions. Of several daemons, the status is that of the one where a session
// would open, the list is of all that answer, and a name is looked up on all. `tls` may be NULL.

reprise_status reprise_daemon_get_status_tls(const char* address, const reprise_tls_options* tls,
                                             const reprise_daemon_status** status);
reprise_status reprise_daemon_list_sessions_tls(const char* address, const reprise_tls_options* tls,
                                                const reprise_session_list** list);

// Cancels the replay that is running in a named session. `was_running` may be NULL.
reprise_status reprise_daemon_cancel_tls(const char* address, const reprise_tls_options* tls,
                                         const char* name, int32_t* was_running);

// Ends a named session, cancelling its replay.
reprise_status reprise_daemon_destroy_session_tls(const char* address,
                                                  const reprise_tls_options* tls, const char* name);

// The daemons that an address stands for: one for each item between commas, and for each IP address
// of a name that has several. It asks none of them.
reprise_status reprise_daemon_resolve(const char* address, const reprise_tls_options* tls,
                                      const reprise_endpoint_list** list);

#ifdef __cplusplus
}
#endif
