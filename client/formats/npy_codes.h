// NumPy's codes for the types of buffers.
#pragma once

#include <array>
#include <string_view>

namespace reprise::formats {

// By the number of a reprise.v1.Type.
inline constexpr std::array<std::string_view, 13> kNpyCodes = {
    "f8", "f4", "i4", "i8", "u4", "u8", "u1", "b1", "i1", "i2", "u2", "c16", "c8"};

}  // namespace reprise::formats
