#pragma once

/// Compiles a function of simple loops once for each level of x86-64 vector instructions. The loader picks
/// the best that the machine has.
#if defined(__x86_64__) && !defined(__clang__)
#define ZIPPER_VECTORIZED __attribute__((target_clones("arch=x86-64-v4", "arch=x86-64-v3", "default")))
#else
#define ZIPPER_VECTORIZED
#endif
