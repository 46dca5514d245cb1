load("//bazel:unity.bzl", "cc_binary")

cc_binary(
    name = "mixed_suite",
    testonly = True,
    srcs = ["mixed_suite.cc"],
    deps = ["@conda//:gtest_main"],
)

# buildifier: disable=native-sh-test
sh_test(
    name = "run_test",
    srcs = ["run_test.sh"],
    args = ["$(rootpath :mixed_suite)"],
    data = [
        ":mixed_suite",
        "//deploy:scripts",
    ],
)
