load("@rules_cc//cc:defs.bzl", "cc_library")

cc_library(
    name = "pocketfft",
    hdrs = ["sdk/pythran/pythonic/numpy/fft/pocketfft.hpp"],
    includes = ["sdk/pythran/pythonic/numpy/fft"],
    visibility = ["//visibility:public"],
)
