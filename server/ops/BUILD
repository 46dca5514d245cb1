load("//bazel:unity.bzl", "cc_library")

cc_library(
    name = "ops",
    srcs = ["registry.cc"],
    hdrs = ["registry.h"],
    implementation_deps = [
        "//server/ops/dense",
        "//server/ops/fft",
        "//server/ops/preconditioners",
        "//server/ops/sort",
        "//server/ops/user_kernel",
    ],
    visibility = [
        "//server/session:__pkg__",
        "//tests:__subpackages__",
    ],
    deps = [
        "//server/compiler/check",
        "//server/compiler/tune",
    ],
)

# A back end's tests check the examples. The back end itself may not depend on an operation.
alias(
    name = "for_tests",
    testonly = True,
    actual = ":ops",
    visibility = ["//server/backend/cuda:__pkg__"],
)
