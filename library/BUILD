load("@rules_cc//cc:defs.bzl", "cc_library")

genrule(
    name = "embedded",
    srcs = glob(["**/*.py"]),
    outs = ["sources.cc"],
    cmd = """{
      echo '#include "library/sources.h"'
      echo 'const char reprise::kLibrarySources[] = R"embedded('
      for file in $(SRCS); do name=$${file##*library/}; printf '\\f%s\\n' "$${name%.py}"; cat "$$file"; done
      echo ')embedded";'
    } >$@""",
)

cc_library(
    name = "library",
    srcs = ["sources.cc"],
    hdrs = ["sources.h"],
    visibility = ["//server/compiler/python/trace:__pkg__"],
)
