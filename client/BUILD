load("//bazel:unity.bzl", "cc_binary", "cc_library", "cc_test")

cc_library(
    name = "headers",
    hdrs = glob(["include/reprise/*"]),
    includes = ["include"],
    visibility = ["//visibility:public"],
)

# The library, for programs in this tree. Others link libreprise.so.
alias(
    name = "client",
    actual = "//client/c",
    visibility = ["//visibility:public"],
)

cc_binary(
    name = "libreprise.so",
    additional_linker_inputs = ["exports.lds"],
    linkopts = [
        "-Wl,--version-script=$(location exports.lds)",
        "-Wl,-soname,libreprise.so",
        "-Wl,--no-undefined",
    ],
    linkshared = True,
    visibility = ["//visibility:public"],
    deps = [":client"],
)

cc_library(
    name = "failure",
    hdrs = ["failure.h"],
    visibility = [
        "//client/c:__pkg__",
        "//client/connection:__pkg__",
        "//client/description:__pkg__",
    ],
    deps = [
        ":headers",
        "@conda//:absl",
    ],
)

cc_library(
    name = "headers_test_c",
    testonly = True,
    srcs = ["headers_test_c.c"],
    copts = [
        "-std=c99",
        "-pedantic-errors",
    ],
    deps = [":headers"],
)

cc_test(
    name = "headers_test",
    size = "small",
    srcs = [
        "headers_test.cc",
        ":libreprise.so",
    ],
    copts = [
        "-std=c++17",
        "-pedantic-errors",
        "-Wextra",
        "-Werror",
    ],
    deps = [
        ":headers",
        ":headers_test_c",
        "@conda//:gtest_main",
    ],
)
