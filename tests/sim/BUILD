load("@conda//:paths.bzl", "CXX")
load("//bazel:embed.bzl", "embedded_source")
load("//bazel:unity.bzl", "cc_binary", "cc_library", "cc_test")

package(default_testonly = True)

# ThreadSanitizer must see the fibers but not the code that switches them.
cc_library(
    name = "scheduler",
    srcs = [
        "bad_access.cc",
        "bad_access.h",
        "fiber.cc",
        "fiber.h",
        "read_only.h",
        "scheduler.cc",
        "shared_memory.h",
        "threads.h",
    ],
    hdrs = [
        "abi.h",
        "hardware.h",
        "scheduler.h",
    ],
    features = ["-tsan"],
    deps = ["@conda//:absl"],
)

cc_library(
    name = "stats",
    srcs = ["stats.cc"],
    hdrs = ["stats.h"],
    visibility = [
        "//server/backend/cuda:__pkg__",
        "//tests:__subpackages__",
    ],
    deps = ["@conda//:absl"],
)

cc_library(
    name = "device",
    srcs = [
        "device.cc",
        "device_functions.cc",
        "device_graphs.cc",
        "device_libraries.cc",
        "device_memory.cc",
        "device_streams.cc",
        "graphs.cc",
        "memory.cc",
        "module.cc",
        "program.cc",
        "radix_sort.cc",
        "stream.cc",
    ],
    hdrs = [
        "device.h",
        "graphs.h",
        "handle_table.h",
        "memory.h",
        "module.h",
        "program.h",
        "radix_sort.h",
        "result.h",
        "stream.h",
    ],
    deps = [
        ":scheduler",
        ":stats",
        "//server/backend/cpu:shared_object",
        "//server/backend/cuda:vendor",
        "//server/base",
        "//server/ops/dense:lapack",
        "//server/ops/fft:pocket",
        "//server/ops/sort/kernels:radix_sort",
        "@conda//:absl",
        "@conda//:cuda_headers",
    ],
)

embedded_source(
    name = "prelude",
    srcs = [
        "abi.h",
        "shim.cuh",
    ],
    header = "tests/sim/compiler.h",
    symbol = "sim::kPrelude",
)

cc_library(
    name = "compiler",
    srcs = [
        "compiler.cc",
        ":prelude",
    ],
    hdrs = ["compiler.h"],
    deps = [
        ":device",
        "//server/backend:tool",
        "//server/backend/cuda:nvrtc",
        "@conda//:absl",
        "@conda//:re2",
    ],
)

cc_library(
    name = "driver",
    srcs = ["driver.cc"],
    hdrs = ["driver.h"],
    visibility = [
        "//server/backend/cuda:__pkg__",
        "//tests:__subpackages__",
    ],
    deps = [
        ":compiler",
        ":device",
        ":stats",
        "//server/backend/cuda:driver",
        "@conda//:absl",
    ],
)

cc_binary(
    name = "reprised_sim",
    srcs = ["main.cc"],
    visibility = ["//tests:__subpackages__"],
    deps = [
        ":driver",
        "//server:daemon",
    ],
)

cc_test(
    name = "sim_test",
    size = "small",
    srcs = [
        "cooperative_test.cc",
        "driver_test.cc",
        "fixture.cc",
        "fixture.h",
        "graph_test.cc",
        "kernel_test.cc",
        "user_kernel_test.cc",
    ],
    env = {"REPRISE_CXX": CXX},
    deps = [
        ":driver",
        ":scheduler",
        ":stats",
        "@conda//:gtest_main",
    ],
)
