#include "server/session/objects.h"

#include <set>

namespace reprise {

absl::Status Objects::Missing(const char* kind, uint64_t handle) {
  return absl::NotFoundError(absl::StrCat("this session has no ", kind, " with handle ", handle,
                                          ": it was destroyed, or belongs to another session"));
}

std::vector<uint64_t> Objects::Executables() const {
  std::vector<uint64_t> handles;
  for (const auto& [handle, object] : objects_) {
    if (std::holds_alternative<std::shared_ptr<Instantiation>>(object)) handles.push_back(handle);
  }
  return handles;
}

int64_t Objects::DeviceBytes() const {
  int64_t bytes = 0;
  std::set<const Buffer*> buffers;
  for (const auto& [handle, object] : objects_) {
    if (const auto* buffer = std::get_if<std::shared_ptr<Buffer>>(&object))
      buffers.insert(buffer->get());
    if (const auto* instantiation = std::get_if<std::shared_ptr<Instantiation>>(&object)) {
      const Executable& executable = (*instantiation)->executable;
      bytes += executable.working_bytes();
      for (const auto& [name, bound] : executable.binding().buffers)
        buffers.insert(bound.buffer.get());
    }
  }
  for (const Buffer* buffer : buffers) bytes += buffer->device_bytes();
  return bytes;
}

}  // namespace reprise
