load("//bazel:unity.bzl", "cc_library")

cc_library(
    name = "harness",
    testonly = True,
    srcs = glob(["*.cc"]),
    hdrs = glob(["*.h"]),
    visibility = ["//visibility:public"],
    deps = [
        "//client",
        "//client/connection:private_daemon",
        "//os:scoped_folder",
        "//os:scoped_variable",
        "//os:spawn",
        "//tests/sim:stats",
        "@conda//:gtest_main",
    ],
)
