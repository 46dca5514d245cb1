load("@rules_cc//cc:defs.bzl", "cc_library")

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
