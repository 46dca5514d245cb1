// Moving a buffer's bytes. Failures are thrown as Error. Ranges come from layout.h, which has
// checked them against the caller's memory.
#pragma once

#include <reprise/reprise.h>

#include <span>
#include <string_view>

#include "client/c/handles.h"
#include "client/c/layout.h"
#include "client/connection/connection.h"
#include "proto/session.pb.h"

namespace reprise::client {

// Sends `bytes` as Writes like `model`, from its offset on, as the next one does.
void PostWrites(Connection& connection, const v1::Write& model, std::string_view bytes);

// Sends `data` in pieces, through shared memory where that pays. Does not wait.
void Write(const reprise_buffer& buffer, v1::Part part, ByteRange range, const void* data);

// Sends one array of a pattern as I32, if it is that, or as I64. Does not wait.
void WriteIndices(const reprise_buffer& buffer, v1::Part part, const reprise_array& indices,
                  v1::Type as);

void Read(const reprise_buffer& buffer, v1::Part part, ByteRange range, void* data);

// Checks that the caller's array can take all of a buffer's values. Fills in the request for them,
// and returns the array's bytes.
std::span<char> PrepareRead(const Connection& user, const reprise_read& read, v1::Read& request);

// Checks that types and sizes agree, and copies on the device. Does not wait.
void Copy(const reprise_buffer& target, ByteRange to, const reprise_buffer& source, ByteRange from);

}  // namespace reprise::client
