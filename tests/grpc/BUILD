load("@conda//:paths.bzl", "CXX")
load("@rules_cc//cc:defs.bzl", "cc_test")

# The daemon as a client without libreprise sees it.
cc_test(
    name = "protocol_test",
    srcs = ["protocol_test.cc"],
    data = ["//server:reprised"],
    env = {
        "REPRISE_CXX": CXX,
        "REPRISE_TEST_DAEMON": "$(rootpath //server:reprised)",
    },
    deps = [
        "//proto:service_grpc",
        "//proto/health",
        "//tests/harness",
        "@conda//:gtest_main",
    ],
)
