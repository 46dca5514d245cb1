load("@conda//:paths.bzl", "CXX")

# buildifier: disable=native-sh-binary
sh_binary(
    name = "demo",
    srcs = ["demo.sh"],
    data = [
        "//client/cli:reprise",
        "//examples:descriptions",
        "//server:reprised",
    ],
    env = {
        "REPRISE_CLI": "$(rootpath //client/cli:reprise)",
        "REPRISE_CXX": CXX,
        "REPRISE_DAEMON": "$(rootpath //server:reprised)",
    },
)

exports_files(["bundle.sh"])
