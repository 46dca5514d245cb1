// gzip, by zlib's inflate. libarchive's filter does not check the CRC, and it and gzread both
// ignore what follows the last member, so either would turn a damaged file into other numbers.
#pragma once

#include "client/formats/input_file.h"

namespace reprise::formats {

// What the gzip members of `file` hold, or its bytes if it is not gzip. After a member, the source
// stops at the first byte that begins no other, and leaves the rest of `file` unread.
// `file` must outlive the source, which throws FileError.
ByteSource Gunzip(InputFile& file);

}  // namespace reprise::formats
