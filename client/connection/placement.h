// Chooses among several daemons. With just one, these ask it nothing more. Failures are thrown.
#pragma once

#include <string>

#include "client/connection/target.h"
#include "proto/service.pb.h"

namespace reprise::client {

// Where to open a session: where its name lives, else on the less loaded of two that answer.
Target Place(const Target& daemons, const v1::Open& open);

// The daemon that has this named session.
Target Find(const Target& daemons, const std::string& name);

// The named sessions of all daemons that answer, of which there must be one.
v1::ListResponse ListAll(const Target& daemons);

}  // namespace reprise::client
