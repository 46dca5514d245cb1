load("//bazel:unity.bzl", "cc_library", "cc_test")

package(default_visibility = [
    "//server:__pkg__",
    "//server/backend:__subpackages__",
    "//server/ops:__subpackages__",
    "//server/runtime:__pkg__",
    "//server/session:__pkg__",
])

cc_library(
    name = "tool",
    srcs = ["tool.cc"],
    hdrs = ["tool.h"],
    implementation_deps = ["//os:spawn"],
    visibility = [
        "//server/backend:__subpackages__",
        "//tests:__subpackages__",
    ],
    deps = ["//server/base"],
)

# What a back end implements, and what both of them use.
cc_library(
    name = "backend",
    srcs = [
        "cache/code_cache.cc",
        "cache/disk_cache.cc",
        "ledger.cc",
        "memory_meter.cc",
        "workshop.cc",
    ],
    hdrs = [
        "backend.h",
        "cache/code_cache.h",
        "cache/disk_cache.h",
        "instance.h",
        "ledger.h",
        "memory_meter.h",
        "operation.h",
        "set_up.h",
        "workshop.h",
    ],
    deps = [
        "//server/base:host",
        "//server/base:nvtx",
        "//server/base:sha256",
        "//server/compiler/emit",
        "@conda//:spdlog",
    ],
)

cc_test(
    name = "code_cache_test",
    size = "small",
    srcs = ["cache/code_cache_test.cc"],
    deps = [
        ":backend",
        "@conda//:gtest_main",
    ],
)
