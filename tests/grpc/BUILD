load("@conda//:paths.bzl", "CXX")
load("//bazel:unity.bzl", "cc_test")

# The daemon as a service: as a client without libreprise, an operator and a supervisor see it.
cc_test(
    name = "service_test",
    srcs = glob([
        "*.cc",
        "*.h",
    ]),
    data = [
        "//client/cli:reprise",
        "//server:reprised",
        "//tests/sim:reprised_sim",
    ],
    env = {
        "REPRISE_CXX": CXX,
        "REPRISE_TEST_CLI": "$(rootpath //client/cli:reprise)",
        "REPRISE_TEST_DAEMON": "$(rootpath //server:reprised)",
        "REPRISE_TEST_SIMULATOR": "$(rootpath //tests/sim:reprised_sim)",
    },
    deps = [
        "//os:scoped_folder",
        "//proto:address",
        "//proto:service_grpc",
        "//proto:window",
        "//proto/health:health_grpc",
        "//tests/harness",
        "@conda//:absl",
        "@conda//:crypto",
        "@conda//:gtest_main",
        "@conda//:json",
    ],
)
