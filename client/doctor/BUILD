load("//bazel:unity.bzl", "cc_library")

cc_library(
    name = "doctor",
    srcs = [
        "checks.cc",
        "checks.h",
        "doctor.cc",
        "poisson.cc",
        "poisson.h",
        "report.cc",
        "report.h",
        "speed.cc",
        "tasks.cc",
        "tasks.h",
    ],
    hdrs = ["doctor.h"],
    implementation_deps = [
        "//client",
        "//client/connection:private_daemon",
        "//os:scoped_folder",
        "@conda//:absl",
        "@conda//:json",
    ],
    visibility = ["//client/cli:__pkg__"],
)
