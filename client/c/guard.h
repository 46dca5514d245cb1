// The border of the C interface, which no null pointer enters and no exception leaves.
#pragma once

#include <reprise/reprise.h>

#include <exception>
#include <new>
#include <reprise/error.hpp>
#include <string_view>

#include "client/failure.h"

namespace reprise::client {

template <typename T>
T& Required(T* pointer, std::string_view what) {
  if (pointer == nullptr) Refuse(what, " is null");
  return *pointer;
}

// Keeps the texts for reprise_last_error and reprise_last_error_reason, and returns the code.
reprise_status Report(Code code, const char* message) noexcept;
reprise_status Report(const Error& error) noexcept;

// The body of every C function that can fail.
template <typename Body>
reprise_status Guard(const Body& body) noexcept {
  try {
    body();
    return REPRISE_OK;
  } catch (const Error& error) {
    return Report(error);
  } catch (const std::bad_alloc&) {
    return Report(Code::kResourceExhausted, "the client is out of memory");
  } catch (const std::exception& error) {
    return Report(Code::kInternal, error.what());
  }
}

}  // namespace reprise::client
