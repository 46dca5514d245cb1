load("//bazel:unity.bzl", "cc_library", "cc_test")

cc_library(
    name = "lower",
    srcs = glob(
        ["**/*.cc"],
        exclude = ["**/*_test.cc"],
    ),
    hdrs = glob(["**/*.h"]),
    visibility = [
        "//server/compiler/check:__pkg__",
        "//server/compiler/passes:__pkg__",
        "//server/compiler/state:__pkg__",
        "//server/compiler/testing:__pkg__",
    ],
    deps = [
        "//server/compiler/ir",
    ],
)

cc_test(
    name = "lower_test",
    size = "small",
    srcs = glob(["**/*_test.cc"]),
    deps = [
        "//server/compiler/testing",
        "@conda//:gtest_main",
    ],
)
