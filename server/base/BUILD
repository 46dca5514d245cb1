load("//bazel:unity.bzl", "cc_library", "cc_test")

package(default_visibility = [
    "//server:__subpackages__",
    "//tests:__subpackages__",
])

cc_library(
    name = "base",
    srcs = [
        "file.cc",
        "semaphore.cc",
    ],
    hdrs = [
        "abandon.h",
        "file.h",
        "semaphore.h",
        "status.h",
        "suggest.h",
        "wait.h",
    ],
    deps = ["@conda//:absl"],
)

cc_test(
    name = "semaphore_test",
    size = "small",
    srcs = ["semaphore_test.cc"],
    deps = [
        ":base",
        "@conda//:gtest_main",
    ],
)

cc_library(
    name = "host",
    srcs = ["host.cc"],
    hdrs = ["host.h"],
    deps = [":base"],
)

cc_test(
    name = "host_test",
    size = "small",
    srcs = ["host_test.cc"],
    deps = [
        ":host",
        "@conda//:gtest_main",
    ],
)

cc_library(
    name = "nvtx",
    srcs = ["nvtx.cc"],
    hdrs = ["nvtx.h"],
    deps = ["//bazel:nvtx"],
)

cc_library(
    name = "sha256",
    hdrs = ["sha256.h"],
    deps = [
        "@conda//:absl",
        "@conda//:crypto",
    ],
)
