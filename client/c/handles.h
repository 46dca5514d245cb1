// What the handles of the C interface point to, and the checks that its functions share.
#pragma once

#include <reprise/reprise.h>
#include <utf8_validity.h>

#include <algorithm>
#include <cstddef>
#include <cstring>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "client/c/guard.h"
#include "client/c/records.h"
#include "client/connection/connection.h"
#include "client/failure.h"
#include "proto/session.pb.h"

struct reprise_session {
  std::shared_ptr<reprise::client::Connection> connection;
};

struct reprise_buffer {
  reprise::client::RemoteObject object;
  reprise::client::Record<reprise_buffer_info> info;
};

struct reprise_graph {
  reprise::client::RemoteObject object;
  reprise::client::Record<reprise_signature> signature;
};

struct reprise_executable {
  reprise::client::RemoteObject object;
};

struct reprise_arguments {
  reprise::v1::Arguments message;
  // For each value, the session of its buffer, if it has one.
  std::vector<std::weak_ptr<reprise::client::Connection>> sessions;
};

namespace reprise::client {

// Takes over a buffer that the daemon has just made a handle for.
std::unique_ptr<reprise_buffer> AdoptBuffer(const std::shared_ptr<Connection>& connection,
                                            const v1::BufferInfo& info);

// A list, which may be null, for a command of `user`.
v1::Arguments ToMessage(const reprise_arguments* arguments, const Connection& user);

// A string for the daemon, which would end the session over one that is not UTF-8.
inline std::string_view CheckedName(const char* name) {
  const std::string_view text = &Required(name, "the name");
  if (!utf8_range::IsStructurallyValid(text)) Refuse("the name is not UTF-8");
  return text;
}

inline const char* OrEmpty(const char* text) { return text == nullptr ? "" : text; }

// A caller's options, which may be null or of another release, as this release's.
template <typename Options>
Options CheckedOptions(const Options* given) {
  Options options{};
  if (given == nullptr) return options;
  const size_t size = given->struct_size;
  if (size < sizeof(size)) Refuse("struct_size is ", size, ": set it to the size of the options");
  std::memcpy(&options, given, std::min(size, sizeof(options)));
  const char* bytes = reinterpret_cast<const char*>(given);
  if (std::any_of(bytes + std::min(size, sizeof(options)), bytes + size,
                  [](char byte) { return byte != 0; })) {
    Fail(Code::kUnimplemented, "an option is set that libreprise ", reprise_version(), " lacks");
  }
  return options;
}

}  // namespace reprise::client
