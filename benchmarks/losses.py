"""Time value with gradient of each library loss beside its peers, and print Markdown tables.

    python benchmarks/losses.py [--full] [LOSS...]

Everything is in float64, and every call allocates its outputs. Times are the best of several runs.
`--full` adds 10^7 elements for every loss, not only the logistic one.
"""

import os
import sys
import timeit
import tracemalloc
from functools import partial

import jax
import numpy as np
import optax
import torch
from sklearn._loss import loss as sk
from torch.nn import functional

import derive
from derive import losses

jax.config.update("jax_enable_x64", True)
SIZES = (1, 100, 10**4, 10**6, 10**7)


# Each peer is a loss of scikit-learn, then functions of (score, label) in optax and in PyTorch.
# A peer that takes labels of 0 and 1 is given those.
PEERS = {
    **dict.fromkeys(
        ("logistic_loss", "cross_entropy"),
        (
            sk.HalfBinomialLoss,
            optax.sigmoid_binary_cross_entropy,
            functional.binary_cross_entropy_with_logits,
        ),
    ),
    "squared_loss": (sk.HalfSquaredError, optax.l2_loss, functional.mse_loss),
    "poisson_loss": (sk.HalfPoissonLoss, None, functional.poisson_nll_loss),
    "gamma_loss": (sk.HalfGammaLoss, None, None),
    "exponential_loss": (sk.ExponentialLoss, None, None),
    "huber_loss": (partial(sk.HuberLoss, delta=1.0), optax.huber_loss, functional.huber_loss),
    "log_cosh_loss": (None, optax.log_cosh, None),
    "hinge_loss": (None, lambda f, y: optax.hinge_loss(f, 2 * y - 1), None),
    "focal_loss": (None, optax.sigmoid_focal_loss, None),
}


def data(loss, size):
    """Labels, the same as a peer wants them, and scores."""
    rng = np.random.default_rng(0)
    f = 3 * rng.normal(size=size)
    if loss.labels or loss.label_bounds == (0, 1):
        binary = rng.integers(2, size=size).astype(float)
        return (2 * binary - 1 if loss.labels else binary), binary, f
    y = rng.gamma(2, size=size) if loss.label_bounds[0] == 0 else rng.normal(size=size)
    return y, y, f


def peer_calls(name, y, binary, f):
    in_sklearn, in_jax, in_torch = PEERS.get(name, (None, None, None))
    if in_sklearn:
        both = in_sklearn().loss_gradient
        yield "scikit-learn", partial(both, binary, f)
        yield "scikit-learn, all cores", partial(both, binary, f, n_threads=os.cpu_count())
    if in_jax:

        @jax.jit
        def traced(f, y):
            value, pull_back = jax.vjp(lambda f: in_jax(f, y), f)
            return value, pull_back(jax.numpy.ones_like(value))

        arrays = jax.numpy.asarray(f), jax.numpy.asarray(binary)
        yield "JAX", lambda: jax.block_until_ready(traced(*arrays))
    score, label = torch.tensor(f), torch.tensor(y)
    if name == "logistic_loss":  # by hand, which is quicker than soft_margin_loss with autograd

        def by_hand():
            against = -label * score
            return functional.softplus(against, threshold=40), -label * torch.sigmoid(against)

        yield "PyTorch, by hand", by_hand
    if in_torch:
        tracked, target, ones = (
            score.clone().requires_grad_(),
            torch.tensor(binary),
            torch.ones_like(score),
        )

        def by_autograd():
            value = in_torch(tracked, target, reduction="none")
            return value, torch.autograd.grad(value, tracked, ones)

        yield "PyTorch", by_autograd


def nanoseconds(call, size):
    call()
    number = max(1, min(300, 10**6 // size))
    return 1e9 * min(timeit.repeat(call, number=number, repeat=7)) / number / size


def scratch_kilobytes(call):
    tracemalloc.start()
    outputs = call()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return (peak - sum(output.nbytes for output in outputs)) / 1000


def row(*cells):
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def main():
    names = [name for name in sys.argv[1:] if name != "--full"] or losses.__all__
    row("Loss", "Elements", "NumPy, ns", "Numba, ns", "scikit-learn, ns", "Fastest peer, ns",
        "NumPy over scikit-learn", "Numba over the fastest", "Scratch, kB")  # fmt: skip
    print("|---" * 9 + "|")
    for name in names:
        ours = getattr(losses, name), derive.compile(name, backend="numba")
        for size in SIZES if "--full" in sys.argv or name == "logistic_loss" else SIZES[:-1]:
            y, binary, f = data(ours[0], size)
            calls = [partial(loss.value_and_gradient, y, f) for loss in ours]
            plain, fused = (nanoseconds(call, size) for call in calls)
            peers = {peer: nanoseconds(call, size) for peer, call in peer_calls(name, y, binary, f)}
            best, single = min(peers, key=peers.get, default=None), peers.get("scikit-learn")
            row(
                *(name, f"{size:,}", f"{plain:.1f}", f"{fused:.1f}"),
                f"{single:.1f}" if single else "",
                f"{peers[best]:.1f} ({best})" if best else "",
                f"{single / plain:.1f}x" if single else "",
                f"{peers[best] / fused:.1f}x" if best else "",
                "/".join(f"{scratch_kilobytes(call):.0f}" for call in calls),
            )


if __name__ == "__main__":
    main()
