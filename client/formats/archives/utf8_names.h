// libarchive converts names to the thread's character set, and drops those that do not fit.
#pragma once

#include <clocale>

namespace reprise::formats {

// While one lives, that is UTF-8.
class Utf8Names {
 public:
  Utf8Names() {
    static const locale_t kUtf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);
    before_ = uselocale(kUtf8);
  }
  Utf8Names(const Utf8Names&) = delete;
  Utf8Names& operator=(const Utf8Names&) = delete;
  ~Utf8Names() { uselocale(before_); }

 private:
  locale_t before_;
};

}  // namespace reprise::formats
