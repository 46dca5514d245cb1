load("//bazel:unity.bzl", "cc_library", "cc_test")

cc_library(
    name = "driver",
    hdrs = ["driver.h"],
    visibility = [
        "//server:__pkg__",
        "//tests:__subpackages__",
    ],
    deps = [
        "@conda//:absl",
        "@conda//:cuda_headers",
    ],
)

cc_library(
    name = "nvrtc",
    srcs = ["nvrtc.cc"],
    hdrs = ["nvrtc.h"],
    linkopts = ["-ldl"],
    visibility = [
        "//server:__pkg__",
        "//tests:__subpackages__",
    ],
    deps = [
        "//server/backend:tool",
        "@conda//:cuda_headers",
    ],
)

cc_library(
    name = "time_slice_gate",
    srcs = ["time_slice_gate.cc"],
    hdrs = ["time_slice_gate.h"],
    deps = ["//server/base"],
)

cc_library(
    name = "cuda",
    srcs = [
        "code.cc",
        "code.h",
        "cuda_backend.cc",
        "device.cc",
        "device.h",
        "facts.cc",
        "facts.h",
        "graph.cc",
        "graph.h",
        "instance.cc",
        "instance.h",
        "queue/memory_pool.cc",
        "queue/memory_pool.h",
        "queue/queue.cc",
        "queue/queue.h",
        "queue/side_channel.cc",
        "queue/side_channel.h",
        "queue/stream_pool.cc",
        "queue/stream_pool.h",
        "radix_sorts.h",
        "sort.cc",
        "sort.h",
        "sort_plan.cc",
        "sort_plan.h",
        "system_driver.cc",
        "user_kernel.cc",
        "user_kernel.h",
    ],
    hdrs = ["cuda_backend.h"],
    visibility = ["//server:__pkg__"],
    deps = [
        ":driver",
        ":nvrtc",
        ":time_slice_gate",
        "//kernels:preludes",
        "//kernels/sort",
        "//server/backend",
        "//server/base:nvtx",
    ],
)

cc_test(
    name = "cuda_test",
    size = "small",
    srcs = [
        "queue/queue_test.cc",
        "time_slice_gate_test.cc",
    ],
    deps = [
        ":cuda",
        "//tests/sim:driver",
        "//tests/sim:stats",
        "@conda//:gtest_main",
    ],
)

cc_test(
    name = "nvrtc_test",
    size = "large",
    srcs = ["nvrtc_test.cc"],
    data = ["//examples:descriptions"],
    deps = [
        ":nvrtc",
        "//kernels:preludes",
        "//server/compiler:check",
        "//server/compiler:emit",
        "@conda//:gtest_main",
        "@conda//:re2",
    ],
)
