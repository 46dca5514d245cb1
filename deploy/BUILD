filegroup(
    name = "scripts",
    srcs = glob(["gpu_node/*.sh"]),
    visibility = ["//tests/bundle:__pkg__"],
)

BUNDLED = [
    ":scripts",
    "//bench",
    "//bench:peers.py",
    "//client:libreprise.so",
    "//client/cli:reprise",
    "//examples:descriptions",
    "//examples:implicit_heat",
    "//server:reprised",
    "//tests:suite",
]

# ./dev bundle DIR
# buildifier: disable=native-sh-binary
sh_binary(
    name = "bundle",
    testonly = True,
    srcs = ["//tools:bundle.sh"],
    args = ["$(rootpath @conda//:bin/patchelf)"] + ["$(rootpaths {})".format(each) for each in BUNDLED],
    data = ["@conda//:bin/patchelf"] + BUNDLED,
)
