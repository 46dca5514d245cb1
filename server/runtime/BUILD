load("//bazel:unity.bzl", "cc_library")

# Buffers, executables and replays, on any back end.
cc_library(
    name = "runtime",
    srcs = glob(["**/*.cc"]),
    hdrs = glob(["**/*.h"]),
    visibility = ["//server/session:__pkg__"],
    deps = [
        "//proto:session",
        "//proto:stored",
        "//server/backend",
        "//server/compiler/state",
        "//server/compiler/tune",
        "@conda//:zlib",
    ],
)
