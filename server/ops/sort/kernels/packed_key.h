// Reads a row's keys as unsigned packed keys that compare as the keys do. Compiled for the host
// and, at run time, for the device, so it includes nothing.
#pragma once

namespace reprise::sorting {

using Bits = unsigned long long;

enum class Encoding : unsigned char { kUnsigned, kSigned, kFloat };

// Some bits of one key, and their place in a packed key.
struct Field {
  const unsigned char* first;  // the key of row 0
  Bits stride;
  unsigned char bytes;  // 1, 4 or 8
  Encoding encoding;
  bool descending;
  bool aligned;  // in every row
  // Bits [low_bit, low_bit + bit_count) of the ordered key go to the packed key from `position` up.
  unsigned char low_bit, bit_count, position;
};

// Up to 64 consecutive bits of the joined keys.
struct PackedKey {
  static constexpr int kMaxFields = 9;  // one-byte keys, the first and the last in part

  Field fields[kMaxFields];
  int field_count;
  int bit_count;
};

inline Bits LoadKey(const Field& field, Bits row) {
  const unsigned char* key = field.first + row * field.stride;
  if (field.aligned && field.bytes == 8) return *reinterpret_cast<const Bits*>(key);
  if (field.aligned && field.bytes == 4) return *reinterpret_cast<const unsigned*>(key);
  Bits bits = 0;
  for (int k = 0; k < field.bytes; ++k) bits |= Bits{key[k]} << 8 * k;
  return bits;
}

// The field's part of the packed key, for a key with these bits.
inline Bits Ordered(const Field& field, Bits key) {
  const Bits sign = Bits{1} << (8 * field.bytes - 1);
  if (field.encoding == Encoding::kSigned) key ^= sign;
  // Only what lies below -0.0 is inverted, so -0.0 becomes what +0.0 does.
  if (field.encoding == Encoding::kFloat) key = key > sign ? ~key : key | sign;
  if (field.descending) key = ~key;
  return (key >> field.low_bit & ~Bits{0} >> (64 - field.bit_count)) << field.position;
}

inline Bits ReadPackedKey(const PackedKey& packed, Bits row) {
  Bits bits = 0;
  for (int k = 0; k < packed.field_count; ++k) {
    bits |= Ordered(packed.fields[k], LoadKey(packed.fields[k], row));
  }
  return bits;
}

}  // namespace reprise::sorting
