// Packs a segment's ops into as few kernels as their dependencies allow.
#pragma once

#include "server/compiler/plan/plan.h"

namespace reprise {

// Appends the segment's stages to the plan. An op joins the earliest stage in which it needs no
// other thread's result; without `fuse`, each map and reduction gets a stage of its own.
void Fuse(Plan& plan, int segment, bool fuse);

}  // namespace reprise
