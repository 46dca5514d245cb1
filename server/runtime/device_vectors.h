// Whole vectors to and from the device.
#pragma once

#include <span>
#include <vector>

#include "server/backend/backend.h"

namespace reprise {

template <typename T>
absl::StatusOr<Memory> Upload(Queue& queue, const std::vector<T>& values) {
  ASSIGN_OR_RETURN(Memory memory, queue.Allocate(values.size() * sizeof(T)));
  RETURN_IF_ERROR(queue.Write(memory->address, std::as_bytes(std::span(values))));
  return memory;
}

template <typename T>
absl::StatusOr<std::vector<T>> Download(Queue& queue, const Memory& memory) {
  std::vector<T> values(memory->bytes / sizeof(T));
  RETURN_IF_ERROR(queue.Read(memory->address, std::as_writable_bytes(std::span(values))));
  return values;
}

}  // namespace reprise
