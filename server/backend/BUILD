load("//bazel:unity.bzl", "cc_library", "cc_test")

package(default_visibility = [
    "//server:__pkg__",
    "//server/backend:__subpackages__",
    "//server/session:__pkg__",
])

cc_library(
    name = "tool",
    srcs = ["tool.cc"],
    hdrs = ["tool.h"],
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
        "code_cache.cc",
        "disk_cache.cc",
        "ledger.cc",
        "memory_meter.cc",
        "sort_words.cc",
    ],
    hdrs = [
        "backend.h",
        "code_cache.h",
        "disk_cache.h",
        "instance.h",
        "ledger.h",
        "memory_meter.h",
        "sort_job.h",
        "sort_words.h",
    ],
    deps = [
        "//kernels/sort:words",
        "//server/base:host",
        "//server/base:nvtx",
        "//server/base:sha256",
        "//server/compiler:emit",
        "@conda//:spdlog",
    ],
)

# Buffers, executables and replays, on any back end.
cc_library(
    name = "executable",
    srcs = [
        "binding.cc",
        "buffer.cc",
        "executable.cc",
        "externals.cc",
        "job.cc",
        "layouts.cc",
        "pattern.cc",
        "repack.cc",
        "replay.cc",
        "samples.cc",
        "scratch.cc",
        "words.cc",
    ],
    hdrs = [
        "binding.h",
        "buffer.h",
        "device_vectors.h",
        "executable.h",
        "externals.h",
        "job.h",
        "layouts.h",
        "pattern.h",
        "repack.h",
        "replay.h",
        "samples.h",
        "scratch.h",
        "words.h",
    ],
    deps = [
        ":backend",
        "//proto:session",
        "//server/compiler:explain",
    ],
)

cc_test(
    name = "code_cache_test",
    size = "small",
    srcs = ["code_cache_test.cc"],
    deps = [
        ":backend",
        "@conda//:gtest_main",
    ],
)
