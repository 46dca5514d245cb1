load("//bazel:unity.bzl", "cc_library", "cc_test")

package(default_visibility = [
    "//server/backend:__subpackages__",
    "//server/ops:__subpackages__",
    "//server/runtime:__pkg__",
    "//server/session:__pkg__",
    "//tests/fuzz:__pkg__",
])

cc_library(
    name = "program",
    srcs = glob([
        "ir/*.cc",
        "ir/array/*.cc",
    ]),
    hdrs = glob([
        "ir/*.h",
        "ir/array/*.h",
    ]),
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
    srcs = glob([
        "check/**/*.cc",
        "passes/array/*.cc",
    ]),
    hdrs = glob([
        "check/**/*.h",
        "passes/array/*.h",
    ]),
    deps = [
        ":program",
        ":syntax",
        "//proto:graph",
        "//proto:piece_key",
        "@conda//:crypto",
    ],
)

PLAN = [
    "ir/element",
    "ir/plan",
    "lower",
    "passes",
    "passes/element",
    "passes/stages",
    "tune",
]

cc_library(
    name = "plan",
    srcs = glob(
        [folder + "/*.cc" for folder in PLAN],
        allow_empty = True,
        exclude = ["**/*_test.cc"],
    ),
    hdrs = glob(
        [folder + "/*.h" for folder in PLAN],
        allow_empty = True,
    ),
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
    srcs = glob(["explain/*.cc"]),
    hdrs = glob(["explain/*.h"]),
    deps = [
        ":plan",
        "@conda//:json",
    ],
)

cc_test(
    name = "plan_test",
    size = "small",
    srcs = glob(["tune/*_test.cc"]),
    data = ["//examples:descriptions"],
    deps = [
        ":check",
        ":emit",
        "@conda//:gtest_main",
    ],
)
