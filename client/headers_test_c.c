// The part of headers_test.cc that is built as C99.

#include <reprise/reprise.h>

reprise_status OpenFromC(const char* backend, size_t struct_size) {
  const reprise_session_options options = {.struct_size = struct_size, .backend = backend};
  reprise_session* session = NULL;
  const reprise_status status = reprise_session_open(&options, &session);
  reprise_session_free(session);
  return status;
}
