load("//bazel:unity.bzl", "cc_library")

cc_library(
    name = "pocket",
    srcs = ["pocket.cc"],
    hdrs = [
        "pocket.h",
        "vendor_fft.h",
    ],
    implementation_deps = ["@pocketfft"],
    visibility = ["//tests/sim:__pkg__"],
    deps = ["@conda//:cuda_headers"],
)

cc_library(
    name = "fft",
    srcs = [
        "fft.cc",
        "vendor_fft.cc",
    ],
    hdrs = ["fft.h"],
    visibility = ["//server/ops:__pkg__"],
    deps = [
        ":pocket",
        "//server/backend",
        "//server/backend/cuda:toolkit",
        "//server/backend/cuda:vendor",
    ],
)
