// What a description may not exceed. docs/description.md lists these for users.
#pragma once

namespace reprise {

inline constexpr int kMaxRank = 4;
inline constexpr int kMaxAxes = 8;  // of a value in the IRs, which is more than a description has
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

}  // namespace reprise
