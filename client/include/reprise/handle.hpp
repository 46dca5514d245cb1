// Ownership of what the C interface hands out.
#pragma once

#include <reprise/reprise.h>

#include <memory>
#include <reprise/error.hpp>

namespace reprise {
inline namespace cxx4 {
namespace detail {

// Shares a C handle. A default one is empty, and using it throws.
template <typename T, void (*Free)(T*)>
class Handle {
 public:
  Handle() = default;
  // Takes over a handle of the C interface.
  explicit Handle(T* handle) : handle_(handle, Free) {}

  explicit operator bool() const { return handle_ != nullptr; }

  // The handle for the C interface. It stays owned here.
  T* get() const {
    if (!handle_) throw Error(Code::kInvalidArgument, "the handle is empty");
    return handle_.get();
  }

 private:
  std::shared_ptr<T> handle_;
};

// Frees a record.
template <typename T>
class Record {
 public:
  Record() = default;
  Record(const Record&) = delete;
  Record& operator=(const Record&) = delete;
  ~Record() { reprise_free(record_); }

  const T** out() { return &record_; }
  const T& operator*() const { return *record_; }
  const T* operator->() const { return record_; }

 private:
  const T* record_ = nullptr;
};

}  // namespace detail
}  // namespace cxx4
}  // namespace reprise
