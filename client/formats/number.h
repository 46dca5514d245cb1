// Single numbers: parsing, checked conversion and exact printing.
#pragma once

#include <algorithm>
#include <charconv>
#include <cmath>
#include <complex>
#include <cstdint>
#include <limits>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>

namespace reprise::formats {

// Every element of every type passes through long double unchanged.
static_assert(std::numeric_limits<long double>::digits >= 64);

template <typename T>
inline constexpr bool kIsComplex = false;
template <typename T>
inline constexpr bool kIsComplex<std::complex<T>> = true;

// What holds any T, and the sum of two.
template <typename T>
using Wide = std::conditional_t<kIsComplex<T>, std::complex<long double>, long double>;

template <typename T>
T Conjugate(T value) {
  if constexpr (kIsComplex<T>) value = std::conj(value);
  return value;
}

// The name that a description has for T.
template <typename T>
std::string TypeName() {
  const char* kind = kIsComplex<T>                 ? "C"
                     : std::is_floating_point_v<T> ? "F"
                     : std::is_signed_v<T>         ? "I"
                                                   : "U";
  return kind + std::to_string(8 * sizeof(T));
}

// `value` as a T. Nothing if an integer cannot hold it exactly, or a float would overflow.
template <typename T>
  requires(!kIsComplex<T>)
std::optional<T> Convert(long double value) {
  using Limits = std::numeric_limits<T>;
  if constexpr (std::is_integral_v<T>) {
    if (!(value >= Limits::min() && value <= Limits::max())) return std::nullopt;
    if (static_cast<T>(value) != value) return std::nullopt;
  } else {
    if (std::isinf(static_cast<T>(value)) && !std::isinf(value)) return std::nullopt;
  }
  return static_cast<T>(value);
}

template <typename T>
  requires kIsComplex<T>
std::optional<T> Convert(std::complex<long double> value) {
  const auto real = Convert<typename T::value_type>(value.real());
  const auto imaginary = Convert<typename T::value_type>(value.imag());
  return real && imaginary ? std::optional(T(*real, *imaginary)) : std::nullopt;
}

// All of `text` as a T in the form that std::from_chars takes, or nothing.
template <typename T>
std::optional<T> ParsePlain(std::string_view text) {
  T value{};
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc() || end != text.data() + text.size()) return std::nullopt;
  return value;
}

// Fortran writes 1.5D+20, and leaves the letter out before three digits: 1.5-120.
inline std::string WithExponentLetter(std::string_view text) {
  std::string spelled(text);
  std::ranges::replace_if(spelled, [](char c) { return c == 'd' || c == 'D'; }, 'e');
  const size_t sign = text.find_last_of("+-");
  if (sign != text.npos && sign + 4 == text.size() && text.find('.') < sign &&
      spelled.find_first_of("eE") == spelled.npos && text[sign + 1] != '0') {
    spelled.insert(sign, "e");
  }
  return spelled;
}

// All of `text` as a T, or nothing. Takes a leading plus, Fortran's exponents, nan and inf, and
// for an integer any spelling of a whole number, such as 1.0e3.
template <typename T>
  requires(!kIsComplex<T>)
std::optional<T> Parse(std::string_view text) {
  if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
  if (const std::optional<T> value = ParsePlain<T>(text)) return value;
  const std::string spelled = WithExponentLetter(text);
  if (const std::optional<T> value = ParsePlain<T>(spelled)) return value;
  const std::optional<long double> wide = ParsePlain<long double>(spelled);
  return wide ? Convert<T>(*wide) : std::nullopt;
}

// As Python writes it, with or without brackets: 1.5-2j, 2j or 1.5. The first may also end in
// MATLAB's i.
template <typename T>
  requires kIsComplex<T>
std::optional<T> Parse(std::string_view text) {
  using Half = typename T::value_type;
  const bool brackets = text.starts_with('(') && text.ends_with(')');
  const std::string_view inner = brackets ? text.substr(1, text.size() - 2) : text;
  if (!inner.ends_with('j') && !inner.ends_with('i') && !inner.ends_with('J'))
    return Parse<Half>(text);
  size_t sign = inner.find_last_of("+-");
  if (sign != inner.npos && sign > 0 && (inner[sign - 1] == 'e' || inner[sign - 1] == 'E'))
    sign = inner.find_last_of("+-", sign - 1);
  if (sign == inner.npos) sign = 0;
  if (sign == 0 && inner.ends_with('i')) return std::nullopt;
  std::string_view first = inner.substr(0, sign);
  while (first.ends_with(' ') || first.ends_with('+')) first.remove_suffix(1);
  const std::optional<Half> real = sign == 0 ? Half{0} : Parse<Half>(first);
  const std::optional<Half> imaginary = Parse<Half>(inner.substr(sign, inner.size() - sign - 1));
  return real && imaginary ? std::optional(T(*real, *imaginary)) : std::nullopt;
}

// Appends the shortest text that parses back to `value`.
template <typename T>
void AppendNumber(std::string& text, T value) {
  char digits[48];
  text.append(digits, std::to_chars(digits, digits + sizeof(digits), value).ptr);
}
template <typename T>
void AppendNumber(std::string& text, std::complex<T> value) {
  AppendNumber(text, value.real());
  if (!std::signbit(value.imag())) text += '+';
  AppendNumber(text, value.imag());
  text += 'j';
}

}  // namespace reprise::formats
