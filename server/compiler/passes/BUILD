load("//bazel:unity.bzl", "cc_library", "cc_test")

cc_library(
    name = "passes",
    srcs = glob(
        ["**/*.cc"],
        exclude = ["**/*_test.cc"],
    ),
    hdrs = glob(["**/*.h"]),
    visibility = [
        "//server/backend/cuda:__pkg__",
        "//server/compiler/explain:__pkg__",
        "//server/compiler/python:__pkg__",
        "//server/compiler/python/draft:__pkg__",
        "//server/compiler/state:__pkg__",
        "//server/compiler/testing:__pkg__",
        "//server/compiler/tune:__pkg__",
        "//server/session:__pkg__",
        "//tests/fuzz:__pkg__",
    ],
    deps = [
        "//kernels:control",
        "//server/compiler/ir",
        "//server/compiler/lower",
    ],
)

cc_test(
    name = "passes_test",
    size = "small",
    srcs = glob(["**/*_test.cc"]),
    deps = [
        "//server/compiler/testing",
        "@conda//:gtest_main",
    ],
)
