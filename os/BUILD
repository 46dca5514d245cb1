load("//bazel:unity.bzl", "cc_library", "cc_test")

# What the daemon, the client, the tests and the benchmarks all ask of Linux. It stands below them,
# and uses only the C++ library.
package(default_visibility = [
    "//bench:__pkg__",
    "//client:__subpackages__",
    "//server:__subpackages__",
    "//tests:__subpackages__",
])

cc_library(
    name = "spawn",
    srcs = ["spawn.cc"],
    hdrs = ["spawn.h"],
)

cc_test(
    name = "spawn_test",
    size = "small",
    srcs = ["spawn_test.cc"],
    deps = [
        ":scoped_variable",
        ":spawn",
        "@conda//:gtest_main",
    ],
)

cc_library(
    name = "scoped_variable",
    hdrs = ["scoped_variable.h"],
)

cc_library(
    name = "scoped_folder",
    hdrs = ["scoped_folder.h"],
)
