load("//bazel:unity.bzl", "cc_library")

cc_library(
    name = "session",
    srcs = glob(["**/*.cc"]),
    hdrs = glob(["**/*.h"]),
    visibility = [
        "//server:__pkg__",
        "//server/rpc:__pkg__",
        "//server/worker:__pkg__",
    ],
    deps = [
        "//proto:address",
        "//proto:protocol",
        "//proto:service",
        "//proto:stored",
        "//proto:window",
        "//server/base:nvtx",
        "//server/compiler/check",
        "//server/compiler/explain",
        "//server/compiler/passes",
        "//server/compiler/python",
        "//server/observe",
        "//server/ops",
        "//server/runtime",
        "@conda//:zlib",
    ],
)
