load("//bazel:unity.bzl", "cc_library", "cc_test")

cc_library(
    name = "check",
    srcs = glob(
        ["**/*.cc"],
        exclude = ["**/*_test.cc"],
    ),
    hdrs = glob(["**/*.h"]),
    visibility = [
        "//server/backend/cuda:__pkg__",
        "//server/compiler/python:__subpackages__",
        "//server/compiler/testing:__pkg__",
        "//server/ops:__subpackages__",
        "//server/session:__pkg__",
        "//tests/fuzz:__pkg__",
    ],
    deps = [
        "//proto:graph",
        "//proto:piece_key",
        "//server/compiler/ir",
        "//server/compiler/lower",
        "//server/compiler/syntax",
        "@conda//:crypto",
    ],
)

cc_test(
    name = "check_test",
    size = "small",
    srcs = glob(["**/*_test.cc"]),
    deps = [
        "//server/compiler/testing",
        "@conda//:gtest_main",
    ],
)
