load("@rules_cc//cc:defs.bzl", "cc_library")

# Linked statically, so that only the formats in use come along: the shared library would bring
# libxml2, libiconv and ICU. tools/package/notices.py names these packages too.
cc_library(
    name = "archive",
    srcs = [
        "lib/libarchive.a",
        "lib/libbz2.a",
        "lib/liblzma.a",
        "lib/libzstd.a",
    ],
    hdrs = [
        "include/archive.h",
        "include/archive_entry.h",
    ],
    strip_include_prefix = "include",
    visibility = ["//visibility:public"],
    deps = [
        "@conda//:crypto",
        "@conda//:zlib",
    ],
)
