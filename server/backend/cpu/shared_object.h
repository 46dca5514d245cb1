// Loads a shared object from its bytes.
#pragma once

#include <dlfcn.h>

#include <memory>
#include <string>
#include <string_view>
#include <utility>

#include "server/base/file.h"

namespace reprise {

class SharedObject {
 public:
  static absl::StatusOr<SharedObject> Load(std::string_view image) {
    SharedObject object;
    ASSIGN_OR_RETURN(object.file_, MemoryFile(image));
    object.handle_.reset(dlopen(object.file_.path().c_str(), RTLD_NOW | RTLD_LOCAL));
    if (!object.handle_)
      return absl::InternalError(absl::StrCat("cannot load compiled code: ", dlerror()));
    return object;
  }

  // Null if it has no such symbol.
  void* Find(const std::string& name) const { return dlsym(handle_.get(), name.c_str()); }

 private:
  struct Close {
    void operator()(void* handle) const { dlclose(handle); }
  };

  // The loader knows an object by its path, so the descriptor's number stays taken while it lives.
  Descriptor file_;
  std::unique_ptr<void, Close> handle_;
};

}  // namespace reprise
