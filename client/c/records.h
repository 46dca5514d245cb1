// The daemon's messages as records of the C interface.
#pragma once

#include <reprise/reprise.h>

#include <memory>
#include <string>
#include <vector>

#include "client/connection/parcels.h"
#include "client/connection/target.h"
#include "proto/service.pb.h"
#include "proto/session.pb.h"

namespace reprise::client {

struct RecordDeleter {
  void operator()(const void* record) const { reprise_free(record); }
};

inline const char* TransportName(bool shared_memory) {
  return shared_memory ? "shared_memory" : "stream";
}

// A record owns all that it points to.
template <typename T>
using Record = std::unique_ptr<const T, RecordDeleter>;

Record<reprise_buffer_info> ToRecord(const v1::BufferInfo& from);
Record<reprise_signature> ToRecord(const v1::Signature& from);
Record<reprise_explanation> ToRecord(const v1::Explanation& from);
Record<reprise_executable_info> ToRecord(const v1::ExecutableInfo& from);
Record<reprise_updated> ToRecord(const v1::Updated& from);
Record<reprise_sample> ToRecord(const v1::Sample& from);
Record<reprise_snapshot> ToRecord(ReceivedSnapshot from);
Record<reprise_result> ToRecord(const v1::Result& from);
Record<reprise_daemon_status> ToRecord(const v1::GetStatusResponse& from,
                                       const std::string& address, bool shared_memory);
Record<reprise_endpoint_list> ToRecord(const std::vector<Target>& from);
Record<reprise_session_list> ToRecord(const v1::ListResponse& from);

}  // namespace reprise::client
