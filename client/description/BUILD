load("//bazel:unity.bzl", "cc_library", "cc_test")

cc_library(
    name = "description",
    srcs = [
        "description.cc",
        "files.cc",
        "files.h",
        "json_lines.cc",
        "json_lines.h",
        "sources.cc",
        "sources.h",
        "string_pieces.cc",
        "string_pieces.h",
    ],
    hdrs = ["description.h"],
    visibility = [
        "//client/c:__pkg__",
        "//tests/fuzz:__pkg__",
    ],
    deps = [
        "//client:failure",
        "//proto:piece_key",
        "//proto:protocol",
        "//proto:session",
        "@conda//:re2",
    ],
)

cc_test(
    name = "description_test",
    size = "small",
    srcs = ["description_test.cc"],
    deps = [
        ":description",
        "//tests/harness",
    ],
)
