load("@rules_cc//cc:defs.bzl", "cc_library", "cc_test")
load("//bazel:embed.bzl", "embedded_source")

package(default_visibility = [
    "//server:__subpackages__",
    "//tests:__subpackages__",
])

# What the host reads and writes too.
SHARED = [
    "common/control.h",
    "common/layouts.h",
]

# In the order in which they build on each other.
PORTABLE = [
    "common/context.h",
    "common/arithmetic.h",
    "common/floats.h",
    "common/philox.h",
    "common/reducers.h",
    "common/products.h",
    "common/spans.h",
    "common/exits.h",
]

CUDA = [
    "cuda/intrinsics.cuh",
    "cuda/target.cuh",
] + PORTABLE + [
    "cuda/loops.cuh",
    "cuda/scans.cuh",
    "cuda/packs.cuh",
    "cuda/stencils.cuh",
    "cuda/workspace.cuh",
    "cuda/tiles.cuh",
    "cuda/block_ranges.cuh",
    "cuda/grid_barrier.cuh",
    "common/resident.h",
]

CPU = ["cpu/target.h"] + PORTABLE + [
    "cpu/accumulators.h",
    "cpu/loops.h",
    "cpu/cells.h",
    "cpu/folds.h",
    "cpu/tiles.h",
    "cpu/private_sums.h",
    "cpu/vector_maths.h",
    "cpu/row_groups.h",
    "common/resident.h",
]

cc_library(
    name = "control",
    hdrs = SHARED,
)

cc_library(
    name = "cpu",
    hdrs = CPU,
    deps = [":control"],
)

cc_library(
    name = "cuda",
    hdrs = CUDA,
    deps = [":control"],
)

embedded_source(
    name = "cuda_prelude",
    srcs = SHARED + CUDA,
    header = "kernels/preludes.h",
    symbol = "kCudaPrelude",
)

embedded_source(
    name = "cpu_prelude",
    srcs = SHARED + CPU,
    header = "kernels/preludes.h",
    symbol = "kCpuPrelude",
)

cc_library(
    name = "preludes",
    srcs = [
        ":cpu_prelude",
        ":cuda_prelude",
    ],
    hdrs = ["preludes.h"],
)

cc_test(
    name = "arithmetic_test",
    size = "small",
    srcs = ["common/arithmetic_test.cc"],
    copts = ["-fopenmp-simd"],
    deps = [
        ":cpu",
        "@conda//:gtest_main",
    ],
)
