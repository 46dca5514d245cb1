load("//bazel:unity.bzl", "cc_library", "cc_test")

cc_library(
    name = "tune",
    srcs = glob(
        ["**/*.cc"],
        exclude = ["**/*_test.cc"],
    ),
    hdrs = glob(["**/*.h"]),
    visibility = [
        "//server/backend:__subpackages__",
        "//server/compiler/emit:__pkg__",
        "//server/compiler/explain:__pkg__",
        "//server/compiler/testing:__pkg__",
        "//server/ops:__pkg__",
        "//server/runtime:__pkg__",
    ],
    deps = [
        "//server/compiler/passes",
    ],
)

cc_test(
    name = "plan_test",
    size = "small",
    srcs = glob(["**/*_test.cc"]),
    data = ["//examples:descriptions"],
    deps = [
        "//server/compiler/testing",
        "@conda//:gtest_main",
    ],
)
