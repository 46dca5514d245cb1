alias(
    name = "reprised",
    actual = "//server:reprised",
    visibility = ["//visibility:public"],
)

alias(
    name = "reprise",
    actual = "//client/cli:reprise",
    visibility = ["//visibility:public"],
)
