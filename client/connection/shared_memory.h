// Asks a daemon on this machine for shared memory. Any failure means that the stream is used.
#pragma once

#include <memory>
#include <string>

#include "proto/mailbox.h"
#include "proto/window.h"

namespace reprise::client {

// Both are null if the address is no Unix socket, REPRISE_SHARED_MEMORY is 0, or the memory does
// not arrive.
std::unique_ptr<Window> RequestWindow(const std::string& address, const std::string& session_id);
Mailbox::Mapping RequestMailbox(const std::string& address, const std::string& session_id);

// Whether it would arrive, from a daemon that offers it.
bool CanShareMemory(const std::string& address);

}  // namespace reprise::client
