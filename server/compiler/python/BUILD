load("//bazel:unity.bzl", "cc_library")

cc_library(
    name = "python",
    srcs = glob(["*.cc"]),
    hdrs = glob(["*.h"]),
    visibility = [
        "//server/session:__pkg__",
        "//tests/fuzz:__pkg__",
    ],
    deps = [
        "//proto:service",
        "//server/compiler/passes",
        "//server/compiler/python/trace",
        "@conda//:json",
    ],
)
