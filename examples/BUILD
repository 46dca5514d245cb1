filegroup(
    name = "descriptions",
    srcs = glob(["*.txtpb"]),
    visibility = ["//visibility:public"],
)
