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
    name = "vendor",
    srcs = [
        "cublas.cc",
        "vendor.cc",
    ],
    hdrs = [
        "cublas.h",
        "vendor.h",
    ],
    linkopts = ["-ldl"],
    visibility = [
        "//server/ops:__subpackages__",
        "//tests/sim:__pkg__",
    ],
    deps = [
        "@conda//:absl",
        "@conda//:cuda_headers",
    ],
)

cc_library(
    name = "time_slice_gate",
    srcs = ["time_slice_gate.cc"],
    hdrs = ["time_slice_gate.h"],
    deps = ["//server/base"],
)

# What the back end and the library operations both build on.
cc_library(
    name = "toolkit",
    srcs = [
        "chain.cc",
        "code.cc",
        "device.cc",
    ],
    hdrs = [
        "chain.h",
        "code.h",
        "device.h",
        "toolkit.h",
    ],
    visibility = ["//server/ops:__subpackages__"],
    deps = [
        ":driver",
        ":time_slice_gate",
        "//server/backend",
    ],
)

cc_library(
    name = "cuda",
    srcs = [
        "cuda_backend.cc",
        "facts.cc",
        "facts.h",
        "graph.cc",
        "graph.h",
        "instance.cc",
        "instance.h",
        "products.cc",
        "products.h",
        "queue/memory_pool.cc",
        "queue/memory_pool.h",
        "queue/queue.cc",
        "queue/queue.h",
        "queue/side_channel.cc",
        "queue/side_channel.h",
        "queue/stream_pool.cc",
        "queue/stream_pool.h",
        "system_driver.cc",
    ],
    hdrs = ["cuda_backend.h"],
    visibility = ["//server:__pkg__"],
    deps = [
        ":driver",
        ":nvrtc",
        ":toolkit",
        ":vendor",
        "//kernels:preludes",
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
        "//server/compiler/check",
        "//server/compiler/emit",
        "//server/ops:for_tests",
        "@conda//:gtest_main",
        "@conda//:re2",
    ],
)
