"""JAX's side of the benchmark: scaled recursions under jit, lax.scan and vmap.

It takes one column, and sequences of one length. Like hmmlearn's faster mode, it
spends nothing on densities that underflow. Where a step is written in two ways, each
is used where it was measured to be the faster.
"""

# mypy: allow-untyped-calls

import os
from collections.abc import Callable
from functools import reduce
from typing import NamedTuple

import jax
import jax.numpy as jnp
from jax import Array, lax
from protocol import Parts, Workload, serve

# Up to so many states, a loop over them is best unrolled, so that XLA fuses the step.
FEW_FOR_SUM, FEW_FOR_ARGMAX, FEW_FOR_MAX = 8, 16, 64

# The second compiles a whole scan as one function. By default XLA dispatches each
# operation of a larger step, which makes one long sequence up to four times slower.
XLA_FLAGS = (
    "--xla_cpu_prefer_vector_width=512 "
    "--xla_backend_extra_options=xla_cpu_small_while_loop_byte_threshold=1000000000"
)


class Gaussian(NamedTuple):
    mean: Array
    sd: Array

    def log_densities(self, x: Array) -> Array:
        z = (x[..., None] - self.mean) * (1 / self.sd)
        return -0.5 * z * z - jnp.log(self.sd * jnp.sqrt(2 * jnp.pi))

    def densities(self, x: Array) -> Array:
        return jnp.exp(self.log_densities(x))

    def maximize(self, x: Array, weights: Array) -> Array:
        visits, first, second = jnp.stack([jnp.ones_like(x), x, x * x]) @ weights
        mean = first / visits
        return jnp.stack([mean, jnp.sqrt(second / visits - mean * mean)], axis=1)


class Categorical(NamedTuple):
    table: Array  # symbols by states

    def log_densities(self, x: Array) -> Array:
        return jnp.log(self.table)[x]

    def densities(self, x: Array) -> Array:
        return self.table[x]

    def maximize(self, x: Array, weights: Array) -> Array:
        return normalized(jax.ops.segment_sum(weights, x, len(self.table)).T)


class Model(NamedTuple):
    start: Array
    transitions: Array
    emission: Gaussian | Categorical


def normalized(counts: Array) -> Array:
    return counts / counts.sum(axis=-1, keepdims=True)


def mix(vector: Array, matrix: Array) -> Array:
    if len(vector) > FEW_FOR_SUM:
        return vector @ matrix
    first, *rest = (v * row for v, row in zip(vector, matrix, strict=True))
    mixed: Array = sum(rest, first)
    return mixed


def total(vector: Array) -> Array:
    return vector.sum() if len(vector) > FEW_FOR_SUM else reduce(jnp.add, vector)


def staged(
    f: Callable[[Array], Array], x: Array, batched: bool
) -> tuple[Array, Callable[[Array], Array]]:
    """Return what to scan over, and how a step gets f of its row from that.

    A batch gives each step a vector's worth of rows. One sequence does not.
    """
    return (x, f) if batched else (f(x), lambda row: row)


def forward(model: Model, x: Array, batched: bool) -> tuple[Array, Array]:
    """Return the filtered probabilities of one sequence, and each row's scale."""
    rows, densities = staged(model.emission.densities, x, batched)

    def step(prior: Array, row: Array) -> tuple[Array, tuple[Array, Array]]:
        joint = prior * densities(row)
        scale = total(joint)
        alpha = joint / scale
        return mix(alpha, model.transitions), (alpha, scale)

    return lax.scan(step, model.start, rows)[1]


def smooth(model: Model, x: Array, batched: bool) -> tuple[Array, Array, Array, Array]:
    """Return the scales, the posteriors, and the two factors of the moves' counts."""
    rows, densities = staged(model.emission.densities, x, batched)
    alphas, scales = forward(model, x, batched)
    reverse = lax.optimization_barrier(model.transitions.T)

    def step(
        beta: Array, inputs: tuple[Array, ...]
    ) -> tuple[Array, tuple[Array, Array]]:
        row, alpha, scale = inputs
        arrival = beta * densities(row) / scale
        return mix(arrival, reverse), (alpha * beta, arrival)

    last = jnp.ones_like(model.start)
    gammas, arrivals = lax.scan(step, last, (rows, alphas, scales), reverse=True)[1]
    return scales, gammas, alphas, arrivals


def path_by_pointers(model: Model, x: Array, batched: bool) -> tuple[Array, Array]:
    rows, log_densities = staged(model.emission.log_densities, x[:-1], batched)
    moves = jnp.log(model.transitions)

    def advance(prior: Array, row: Array) -> tuple[Array, Array]:
        best = prior + log_densities(row)
        top, source = best[0] + moves[0], jnp.zeros(len(best), int)
        for i in range(1, len(best)):
            offer = best[i] + moves[i]
            top, source = jnp.maximum(offer, top), jnp.where(offer > top, i, source)
        return top, source

    prior, sources = lax.scan(advance, jnp.log(model.start), rows)
    best = prior + model.emission.log_densities(x[-1])
    end = best.argmax()
    path = lax.scan(lambda at, source: (source[at],) * 2, end, sources, reverse=True)[1]
    return best.max(), jnp.append(path, end)


def path_by_scores(model: Model, x: Array, batched: bool) -> tuple[Array, Array]:
    """Find the best sources only on the way back, since argmax is far slower than max."""
    rows, log_densities = staged(model.emission.log_densities, x, batched)
    moves = jnp.log(model.transitions)
    arrivals = moves.T

    def advance(prior: Array, row: Array) -> tuple[Array, Array]:
        best = prior + log_densities(row)
        if len(best) > FEW_FOR_MAX:
            return (best[:, None] + moves).max(axis=0), best
        offers = [best[i] + moves[i] for i in range(len(best))]
        return reduce(jnp.maximum, offers), best

    def retreat(onward: Array, best: Array) -> tuple[Array, Array]:
        state = (best + onward).argmax()
        return arrivals[state], state

    bests = lax.scan(advance, jnp.log(model.start), rows)[1]
    path = lax.scan(retreat, jnp.zeros_like(model.start), bests, reverse=True)[1]
    return bests[-1].max(), path


def each[T](
    f: Callable[[Model, Array, bool], T],
    model: Model,
    x: Array,
    axis: int | tuple[int, ...],
) -> T:
    """Apply f to each sequence. Scan's own layout, which is free, has them on axis 1."""
    if x.ndim == 1:
        return f(model, x, False)
    return jax.vmap(lambda sequence: f(model, sequence, True), out_axes=axis)(x)


@jax.jit
def score(model: Model, x: Array) -> Parts:
    return [jnp.log(each(forward, model, x, 1)[1]).sum()]


@jax.jit
def viterbi(model: Model, x: Array) -> Parts:
    best_path = (
        path_by_scores if len(model.start) > FEW_FOR_ARGMAX else path_by_pointers
    )
    logs, paths = each(best_path, model, x, 0)
    return [logs.sum(), paths]


@jax.jit
def posterior(model: Model, x: Array) -> Parts:
    scales, gammas, _, _ = each(smooth, model, x, (1, 0, 1, 1))
    return [jnp.log(scales).sum(), gammas]


@jax.jit
def iterate(model: Model, x: Array) -> Parts:
    scales, gammas, alphas, arrivals = each(smooth, model, x, 1)
    n = len(model.start)
    moves = alphas[:-1].reshape(-1, n).T @ arrivals[1:].reshape(-1, n)
    emission = model.emission.maximize(x.T.ravel(), gammas.reshape(-1, n))
    states = jnp.hstack([normalized(moves * model.transitions), emission])
    return [jnp.log(scales).sum(), gammas[0].reshape(-1, n).mean(axis=0), states]


JOBS = {"score": score, "viterbi": viterbi, "posterior": posterior, "em": iterate}


def prepare(job: str, w: Workload) -> Callable[[], Parts]:
    emission = (
        Gaussian(jnp.array(w.mean[:, 0]), jnp.array(w.sd[:, 0]))
        if w.gaussian
        else Categorical(jnp.array(w.probabilities.T))
    )
    model = Model(jnp.array(w.start), jnp.array(w.transitions), emission)
    x = jnp.array(w.rows.reshape(len(w.lengths), -1).squeeze())
    jax.block_until_ready((model, x))
    return lambda: jax.block_until_ready(JOBS[job](model, x))


if __name__ == "__main__":
    os.environ.setdefault("XLA_FLAGS", XLA_FLAGS)
    jax.config.update("jax_enable_x64", True)
    jax.config.update("jax_platforms", "cpu")
    flaw = ", whose matrix products are slow" if jax.__version_info__ < (0, 10) else ""
    serve(f"JAX {jax.__version__}{flaw}", prepare)
