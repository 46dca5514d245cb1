load("//bazel:unity.bzl", "cc_library")

# What a replay has between two passes, whatever its plan.
cc_library(
    name = "state",
    srcs = glob(["*.cc"]),
    hdrs = glob(["*.h"]),
    visibility = ["//server/runtime:__pkg__"],
    deps = [
        "//server/compiler/lower",
        "//server/compiler/passes",
        "@conda//:protobuf",
    ],
)
