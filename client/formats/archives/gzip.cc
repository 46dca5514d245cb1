#include "client/formats/archives/gzip.h"

#include <zlib.h>

#include <memory>
#include <new>
#include <string>

#include "absl/strings/str_cat.h"

namespace reprise::formats {
namespace {

constexpr size_t kGzipBlockBytes = 1 << 17;

bool AtGzipMember(InputFile& file) { return file.Peek(2) == "\x1F\x8B"; }

class Inflater {
 public:
  explicit Inflater(InputFile& file) : file_(file) {
    constexpr int kWithGzipHeader = 16;
    if (inflateInit2(&stream_, MAX_WBITS + kWithGzipHeader) != Z_OK) throw std::bad_alloc();
  }
  Inflater(const Inflater&) = delete;
  Inflater& operator=(const Inflater&) = delete;
  ~Inflater() { inflateEnd(&stream_); }

  std::string_view Next() {
    stream_.next_out = reinterpret_cast<Bytef*>(block_.data());
    stream_.avail_out = kGzipBlockBytes;
    while (stream_.avail_out > 0 && (in_member_ || AtGzipMember(file_))) {
      const std::string_view bytes = file_.Peek(kGzipBlockBytes);
      stream_.next_in = reinterpret_cast<Bytef*>(const_cast<char*>(bytes.data()));
      stream_.avail_in = bytes.size();
      const int status = inflate(&stream_, Z_NO_FLUSH);
      file_.Take(bytes.size() - stream_.avail_in);
      if (status == Z_BUF_ERROR) Fail("unexpected end of file");
      if (status != Z_OK && status != Z_STREAM_END) {
        Fail(stream_.msg != nullptr ? stream_.msg : zError(status));
      }
      in_member_ = status == Z_OK;
      if (!in_member_) inflateReset(&stream_);
    }
    return {block_.data(), kGzipBlockBytes - stream_.avail_out};
  }

 private:
  [[noreturn]] void Fail(std::string_view cause) const {
    file_.FailAt(0, absl::StrCat("cannot read: ", cause));
  }

  InputFile& file_;
  z_stream stream_ = {};
  std::string block_ = std::string(kGzipBlockBytes, 0);
  bool in_member_ = false;
};

}  // namespace

ByteSource Gunzip(InputFile& file) {
  if (!AtGzipMember(file)) return [&file] { return file.Take(kGzipBlockBytes); };
  return [inflater = std::make_shared<Inflater>(file)] { return inflater->Next(); };
}

}  // namespace reprise::formats
