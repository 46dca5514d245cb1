// What a description may not exceed. docs/description.md lists these for users.
#pragma once

namespace reprise {

inline constexpr int kMaxRank = 4;
inline constexpr int kMaxAxes = 8;  // of a program's array, and of any value in the IRs
inline constexpr int kMaxNodes = 50'000;
inline constexpr int kMaxNesting = 16;           // of loops and branches, and of blocks
inline constexpr int kMaxSourceBytes = 1 << 20;  // of one field
inline constexpr int kMaxExpressionDepth = 200;
inline constexpr int kMaxExpressionSize =
    20'000;                               // operations, with chained comparisons written out
inline constexpr int kMaxMonitors = 64;   // of one loop
inline constexpr int kMaxOperands = 256;  // of a library call
inline constexpr int kMaxLocals = 256;    // of one block
inline constexpr int kMaxNameLength = 128;
inline constexpr int kMaxWarnings = 20;
inline constexpr int kMaxRaceSteps = 10'000'000;    // of the search for races, in all blocks
inline constexpr int kMaxAbortMessageBytes = 1024;  // of an abort_message

// What a program may not exceed, beside those. docs/programs.md lists these for users.
inline constexpr int kMaxIndentation = 64;       // blocks inside each other
inline constexpr int kMaxCallDepth = 64;         // of the program's own functions
inline constexpr int kMaxEvaluationDepth = 800;  // of statements and expressions, through all calls
inline constexpr int kMaxUnrolled = 512;         // passes of one loop
inline constexpr int kMaxItems = 4096;           // of a tuple, a list, a dict or a literal array
inline constexpr int kMaxEvaluated = 1'000'000;  // statements and expressions, inlined and unrolled
inline constexpr int kMaxDrafted = 40'000;       // operations that come of those

}  // namespace reprise
