#include "client/formats/archives/npz.h"

#include <archive.h>
#include <archive_entry.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <ctime>
#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "client/formats/archives/utf8_names.h"

namespace reprise::formats {
namespace {

std::string_view CauseIn(archive* failed) {
  const char* cause = archive_error_string(failed);
  return absl::StripSuffix(cause != nullptr ? cause : "it ends too soon", "\n");
}

}  // namespace

NpzWriter::NpzWriter(std::string path)
    : path_(std::move(path)),
      file_(path_, /*durable=*/true),
      archive_(archive_write_new(), archive_write_free) {
  if (!archive_) throw std::bad_alloc();
  // An exception must not pass through libarchive.
  const auto push = [](archive*, void* self, const void* data, size_t size) -> la_ssize_t {
    auto& writer = *static_cast<NpzWriter*>(self);
    try {
      if (!writer.failure_) writer.file_.Write({static_cast<const char*>(data), size});
    } catch (...) {
      writer.failure_ = std::current_exception();
    }
    return writer.failure_ ? -1 : static_cast<la_ssize_t>(size);
  };
  Check(archive_write_set_format_zip(archive_.get()) == ARCHIVE_OK &&
        archive_write_zip_set_compression_store(archive_.get()) == ARCHIVE_OK &&
        archive_write_set_bytes_per_block(archive_.get(), 0) == ARCHIVE_OK &&
        archive_write_open(archive_.get(), this, nullptr, push, nullptr) == ARCHIVE_OK);
}

NpzWriter::~NpzWriter() { archive_write_fail(archive_.get()); }

void NpzWriter::StartArray(const std::string& name, const NpyForm& form, int64_t bytes) {
  const std::string header = NpyHeader(form);
  const std::unique_ptr<archive_entry, void (*)(archive_entry*)> entry(archive_entry_new(),
                                                                       archive_entry_free);
  if (!entry) throw std::bad_alloc();
  const Utf8Names names;
  archive_entry_set_pathname(entry.get(), (name + ".npy").c_str());
  archive_entry_set_mode(entry.get(), AE_IFREG | 0600);
  archive_entry_set_mtime(entry.get(), std::time(nullptr), 0);
  archive_entry_set_size(entry.get(), std::ssize(header) + bytes);
  Check(archive_write_header(archive_.get(), entry.get()) == ARCHIVE_OK);
  Write(header);
}

void NpzWriter::Write(std::string_view bytes) {
  Check(archive_write_data(archive_.get(), bytes.data(), bytes.size()) == std::ssize(bytes));
}

void NpzWriter::Commit() {
  Check(archive_write_close(archive_.get()) == ARCHIVE_OK);
  file_.Commit();
}

void NpzWriter::Check(bool done) const {
  if (failure_) std::rethrow_exception(failure_);
  if (!done) throw FileError(absl::StrCat(path_, ": cannot write: ", CauseIn(archive_.get())));
}

NpzReader::NpzReader(std::string path)
    : path_(std::move(path)), file_(std::fopen(path_.c_str(), "rbe"), std::fclose) {
  if (!file_) throw FileError(absl::StrCat(path_, ": cannot open: ", std::strerror(errno)));
}

void NpzReader::ForEach(const std::function<void(const std::string&, InputFile&)>& visit) {
  constexpr size_t kReadBytes = 1 << 20;
  const std::unique_ptr<archive, int (*)(archive*)> zip(archive_read_new(), archive_read_free);
  if (!zip) throw std::bad_alloc();
  const auto check = [&](bool done) {
    if (!done)
      throw FileError(
          absl::StrCat(path_, ": it is damaged, or no .npz file: ", Printable(CauseIn(zip.get()))));
  };
  const Utf8Names names;
  check(lseek(fileno(file_.get()), 0, SEEK_SET) == 0 &&
        archive_read_support_format_zip_seekable(zip.get()) == ARCHIVE_OK &&
        archive_read_open_fd(zip.get(), fileno(file_.get()), kReadBytes) == ARCHIVE_OK);
  const auto next_bytes = [&] {
    const void* data = nullptr;
    size_t size = 0;
    la_int64_t offset = 0;
    for (int status = ARCHIVE_OK; size == 0 && status == ARCHIVE_OK;) {
      status = archive_read_data_block(zip.get(), &data, &size, &offset);
      check(status == ARCHIVE_OK || status == ARCHIVE_EOF);
    }
    return std::string_view(static_cast<const char*>(data), size);
  };
  for (archive_entry* entry = nullptr;;) {
    const int status = archive_read_next_header(zip.get(), &entry);
    if (status == ARCHIVE_EOF) return;
    check(status == ARCHIVE_OK && archive_entry_pathname(entry) != nullptr);
    const std::string name(absl::StripSuffix(archive_entry_pathname(entry), ".npy"));
    InputFile member(absl::StrCat(path_, "#", Printable(name)), next_bytes, 0, INT64_MAX);
    visit(name, member);
  }
}

}  // namespace reprise::formats
