load("//bazel:unity.bzl", "cc_library", "cc_test")

cc_library(
    name = "ir",
    srcs = glob(
        ["**/*.cc"],
        exclude = ["**/*_test.cc"],
    ),
    hdrs = glob(["**/*.h"]),
    visibility = [
        "//server/compiler:__subpackages__",
        "//server/ops:__subpackages__",
        "//server/runtime:__pkg__",
    ],
    deps = [
        "//server/base",
    ],
)

cc_test(
    name = "ir_test",
    size = "small",
    srcs = glob(["**/*_test.cc"]),
    deps = [
        "//server/compiler/testing",
        "@conda//:gtest_main",
    ],
)
