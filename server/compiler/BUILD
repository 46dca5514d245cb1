load("//bazel:unity.bzl", "cc_library", "cc_test")

package(default_visibility = [
    "//server/backend:__subpackages__",
    "//server/session:__pkg__",
    "//tests/fuzz:__pkg__",
])

cc_library(
    name = "program",
    srcs = [
        "budget.cc",
        "expr.cc",
        "host_eval.cc",
        "topology.cc",
        "types.cc",
    ],
    hdrs = [
        "budget.h",
        "expr.h",
        "external.h",
        "host_eval.h",
        "limits.h",
        "program.h",
        "topology.h",
        "types.h",
    ],
    deps = ["//server/base"],
)

cc_library(
    name = "syntax",
    srcs = glob(["syntax/*.cc"]),
    hdrs = glob(["syntax/*.h"]),
    visibility = ["//visibility:private"],
    deps = [
        ":program",
        "@conda//:re2",
    ],
)

cc_library(
    name = "check",
    srcs = glob(["check/*.cc"]),
    hdrs = glob(["check/*.h"]),
    deps = [
        ":program",
        ":syntax",
        "//proto:graph",
        "//proto:piece_key",
        "@conda//:crypto",
    ],
)

cc_library(
    name = "plan",
    srcs = glob(
        ["plan/*.cc"],
        exclude = ["plan/*_test.cc"],
    ),
    hdrs = glob(["plan/*.h"]),
    deps = [
        ":program",
        "//kernels:control",
    ],
)

cc_library(
    name = "emit",
    srcs = glob(["emit/*.cc"]),
    hdrs = glob(["emit/*.h"]),
    deps = [":plan"],
)

cc_library(
    name = "explain",
    srcs = [
        "explain.cc",
        "plan_dot.cc",
        "plan_dot.h",
        "stage_text.cc",
        "stage_text.h",
    ],
    hdrs = ["explain.h"],
    deps = [
        ":plan",
        "@conda//:json",
    ],
)

cc_test(
    name = "plan_test",
    size = "small",
    srcs = glob(["plan/*_test.cc"]),
    data = ["//examples:descriptions"],
    deps = [
        ":check",
        ":emit",
        "@conda//:gtest_main",
    ],
)
