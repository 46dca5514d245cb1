// A stream to a daemon on this machine, whose messages take the mailbox where they can.
#pragma once

#include <memory>

#include "client/connection/transport.h"
#include "proto/mailbox.h"

namespace reprise::client {

// `stream` has had its Opened and nothing since. It has a read under way, and no write.
std::unique_ptr<Stream> WithMailbox(std::unique_ptr<Stream> stream, Mailbox::Mapping mailbox);

}  // namespace reprise::client
