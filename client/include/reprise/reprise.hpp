// The C++ interface of libreprise (C++17), inline over the C one.
//
//   auto session = reprise::Session::Open();
//   auto a = session.Upload(reprise::Csr{n, n, row_offsets, columns, values});
//   auto b = session.Upload(rhs), x = session.Zeros<double>({n});
//   auto cg = session.LoadFile("cg.txtpb").Instantiate({{"A", a}, {"b", b}, {"x", x}});
//   reprise::Result result = cg.Replay({.read = {{x, solution}}});
//
// Failures throw reprise::Error.
//
// A session runs its commands in the order of the calls. Methods marked "Does not wait" return once
// their input is copied. If the daemon refuses such a command, those up to the next call that waits
// are skipped, and that call does nothing but throw the failure.
//
// Session, Buffer, Graph, Executable and BackgroundReplay are handles: copies share one object,
// which goes with the last of them. They keep their session open and may go in any order. Any
// thread may call any method, also while another waits in the same session.
#pragma once

#include <reprise/arguments.hpp>
#include <reprise/array.hpp>
#include <reprise/buffer.hpp>
#include <reprise/daemon.hpp>
#include <reprise/error.hpp>
#include <reprise/executable.hpp>
#include <reprise/graph.hpp>
#include <reprise/replay.hpp>
#include <reprise/result.hpp>
#include <reprise/session.hpp>
#include <reprise/signature.hpp>
