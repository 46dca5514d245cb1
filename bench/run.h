// One run of the benchmarks, and the groups of rows that fill its report.
//
// A group throws if it cannot go on, or if an answer is wrong, since a wrong answer's speed means
// nothing. The rows that it has added by then stay.
#pragma once

#include <functional>
#include <reprise/reprise.hpp>
#include <stdexcept>
#include <string>
#include <vector>

#include "bench/problems.h"
#include "bench/report.h"
#include "bench/timing.h"

namespace reprise::bench {

// The flags of the same names.
struct Options {
  bool quick = false;
  LoopMode loop_mode = LoopMode::kAuto;
  std::string examples;
  std::string python;
  std::string peers;
  std::vector<int> sides;  // Empty for the default, as is a negative `log2_items`.
  int log2_items = -1;
};

struct Run {
  bool gpu() const { return session.backend() == "cuda"; }
  // A size or a count: the real one, or that of --quick.
  int Size(int full, int quick) const { return options.quick ? quick : full; }
  Graph Example(const Session& on, const std::string& name) const {
    return on.LoadFile(options.examples + "/" + name + ".txtpb");
  }

  // Adds a row whose target is for a GPU. On the CPU, the target is listed as not measured against
  // `gpu_baseline`, and the row joins the CPU figures.
  void AddGpuTarget(Row row, const std::string& gpu_baseline);

  // Gives `measure()`. If that throws, the result is not measured, and its note says why. Anything
  // but Missing is also recorded as a failure.
  Measurement Try(const std::string& name, const std::function<Measurement()>& measure);

  const Options& options;
  // Of a private daemon that has no other client.
  const Session& session;
  Report& report;
};

inline void Require(bool holds, const std::string& otherwise) {
  if (!holds) throw std::runtime_error(otherwise);
}

// A system on a daemon, as the arguments of cg.txtpb.
struct Uploaded {
  Uploaded(const Session& session, const LinearSystem& system);

  // Queues a return to the first guess.
  void Restart() const { x.CopyFrom(zeros); }

  Buffer x;
  Buffer zeros;
  Arguments arguments;
};

// cg_rows.cc
void GpuCgRows(Run& run);
void LongRowsRows(Run& run);
void CpuCgRows(Run& run);
// example_rows.cc
void PageRankRows(Run& run);
void HeatRows(Run& run);
void BratuRows(Run& run);
// daemon_rows.cc
void StepRows(Run& run);
void WriteRows(Run& run);
void ClientsRows(Run& run);
void InstantiateRows(Run& run);
// control_rows.cc
void ControlRows(Run& run);
// kernel_rows.cc
void KernelRows(Run& run);
// primitives_rows.cc
void PrimitivesRows(Run& run);

}  // namespace reprise::bench
