load("@bazel_tools//tools/cpp:unix_cc_toolchain_config.bzl", "cc_toolchain_config")
load("@rules_cc//cc:defs.bzl", "cc_library", "cc_toolchain")

package(default_visibility = ["//visibility:public"])

PREFIX = "%{prefix}"

TRIPLE = "x86_64-conda-linux-gnu"

exports_files([
    "bin/grpc_cpp_plugin",
    "bin/nvcc",
    "bin/patchelf",
    "bin/protoc",
])

# ---- Toolchain ----

# The lock file stands for the compiler's files: changing it rebuilds all.
filegroup(
    name = "toolchain_files",
    srcs = [
        "sdk.lock",
        "@reprise//bazel:prebuilt_abi.h",
    ],
)

cc_toolchain_config(
    name = "gcc_config",
    abi_libc_version = "2.28",
    abi_version = "gcc",
    compile_flags = [
        "-fstack-protector-strong",
        "-fno-omit-frame-pointer",
        "-Wall",
        "-DNDEBUG",  # in every mode: the prebuilt Abseil has no debug ABI
    ],
    compiler = "gcc",
    coverage_compile_flags = ["--coverage"],
    coverage_link_flags = ["--coverage"],
    cpu = "k8",
    cxx_builtin_include_directories = [
        PREFIX + "/lib/gcc",
        PREFIX + "/" + TRIPLE,
    ],
    cxx_flags = ["-std=c++20"],
    dbg_compile_flags = ["-g"],
    host_system_name = "local",
    link_flags = [
        "-Wl,--as-needed,-z,relro,-z,now",
        "-Wl,--disable-new-dtags,-rpath," + PREFIX + "/lib",
        "-Wl,-rpath-link," + PREFIX + "/lib",
    ],
    link_libs = [
        "-lstdc++",
        "-lm",
        "-pthread",
    ],
    opt_compile_flags = [
        "-O2",
        "-ffunction-sections",
        "-fdata-sections",
    ],
    opt_link_flags = ["-Wl,--gc-sections"],
    target_libc = "glibc",
    target_system_name = TRIPLE,
    tool_paths = {
        tool: "{}/bin/{}-{}".format(PREFIX, TRIPLE, tool)
        for tool in "ar cpp dwp gcc gcov ld llvm-cov nm objcopy objdump strip".split(" ")
    },
    toolchain_identifier = "conda-gcc",
    unfiltered_compile_flags = ["-fno-canonical-system-headers"],
)

cc_toolchain(
    name = "gcc",
    all_files = ":toolchain_files",
    compiler_files = ":toolchain_files",
    dwp_files = ":toolchain_files",
    linker_files = ":toolchain_files",
    objcopy_files = ":toolchain_files",
    strip_files = ":toolchain_files",
    supports_param_files = True,
    toolchain_config = ":gcc_config",
)

toolchain(
    name = "cc_toolchain",
    target_compatible_with = [
        "@platforms//cpu:x86_64",
        "@platforms//os:linux",
    ],
    toolchain = ":gcc",
    toolchain_type = "@bazel_tools//tools/cpp:toolchain_type",
)

# ---- Libraries ----

cc_library(
    name = "absl",
    srcs = glob(
        ["lib/libabsl_*.so"],
        exclude = [
            "lib/libabsl_*mock*",
            "lib/libabsl_*matchers*",
        ],
    ),
    hdrs = glob(["include/absl/**"]),
    includes = ["include"],
)

filegroup(
    name = "well_known_protos",
    srcs = glob(["include/google/protobuf/**/*.proto"]),
)

cc_library(
    name = "protobuf",
    srcs = [
        "lib/libprotobuf.so",
        "lib/libutf8_validity.so",
    ],
    hdrs = glob([
        "include/google/protobuf/**/*.h",
        "include/google/protobuf/**/*.inc",
        "include/utf8_*.h",
    ]),
    defines = ["PROTOBUF_USE_DLLS"],
    deps = [":absl"],
)

cc_library(
    name = "grpc++",
    srcs = [
        "lib/libgpr.so",
        "lib/libgrpc.so",
        "lib/libgrpc++.so",
    ],
    hdrs = glob([
        "include/grpc/**",
        "include/grpcpp/**",
    ]),
    deps = [":protobuf"],
)

cc_library(
    name = "grpc++_reflection",
    srcs = ["lib/libgrpc++_reflection.so"],
    deps = [":grpc++"],
)

cc_library(
    name = "openblas",
    srcs = ["lib/libopenblas.so.0"],
)

cc_library(
    name = "sleef",
    srcs = ["lib/libsleef.so"],
    hdrs = ["include/sleef.h"],
    includes = ["include"],
)

cc_library(
    name = "spdlog",
    srcs = [
        "lib/libfmt.so",
        "lib/libspdlog.so",
    ],
    hdrs = glob([
        "include/fmt/**",
        "include/spdlog/**",
    ]),
    defines = [
        "SPDLOG_COMPILED_LIB",
        "SPDLOG_FMT_EXTERNAL",
        "SPDLOG_SHARED_LIB",
    ],
    includes = ["include"],
)

cc_library(
    name = "prometheus",
    srcs = [
        "lib/libprometheus-cpp-core.so",
        "lib/libprometheus-cpp-pull.so",
    ],
    hdrs = glob(["include/prometheus/**"]),
    includes = ["include"],
)

cc_library(
    name = "gtest_main",
    testonly = True,
    srcs = [
        "lib/libgmock.so",
        "lib/libgmock_main.so",
        "lib/libgtest.so",
    ],
    hdrs = glob([
        "include/gmock/**",
        "include/gtest/**",
    ]),
    includes = ["include"],
)

cc_library(
    name = "cli11",
    hdrs = glob(["include/CLI/**"]),
    includes = ["include"],
)

cc_library(
    name = "json",
    hdrs = glob(["include/nlohmann/**"]),
    includes = ["include"],
)

cc_library(
    name = "eigen",
    hdrs = glob(["include/eigen3/Eigen/**"]),
    includes = ["include/eigen3"],
)

cc_library(
    name = "crypto",
    srcs = ["lib/libcrypto.so"],
    hdrs = glob(["include/openssl/**"]),
    includes = ["include"],
)

cc_library(
    name = "re2",
    srcs = ["lib/libre2.so"],
    hdrs = glob(["include/re2/**"]),
    deps = [":absl"],
)

cc_library(
    name = "zlib",
    srcs = ["lib/libz.so"],
    hdrs = [
        "include/zconf.h",
        "include/zlib.h",
    ],
    includes = ["include"],
)

cc_library(
    name = "cuda_headers",
    hdrs = glob(
        ["cuda/include/**"],
        exclude = ["cuda/include/cccl/**"],  # nvcc finds CUB and Thrust itself
    ),
    includes = ["cuda/include"],
)

# The static runtime dlopen()s libcuda.so.1, so binaries start without a driver.
cc_library(
    name = "cudart",
    srcs = ["cuda/lib/libcudart_static.a"],
    linkopts = [
        "-ldl",
        "-lrt",
    ],
    deps = [":cuda_headers"],
)
