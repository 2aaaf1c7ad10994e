"""hmmlearn's side of the benchmark.

It prints a line that names its version, and then serves requests, one a line:

    load JSON    keep this workload for the requests that follow
    answer JOB   run the job, and reply with its result, laid out as in jobs.go
    time JOB     run the job, and reply with the seconds that it took

A reply is a little-endian 64-bit count, and then that many float64s.
"""

import json
import struct
import sys
import time
from collections.abc import Callable, Sequence
from typing import Any

import hmmlearn  # type: ignore[import-untyped]
import numpy as np
from hmmlearn.base import BaseHMM  # type: ignore[import-untyped]
from hmmlearn.hmm import CategoricalHMM, GaussianHMM  # type: ignore[import-untyped]
from numpy.typing import ArrayLike, NDArray

Parts = Sequence[ArrayLike]
Rows = NDArray[np.float64 | np.int64]


class Workload:
    def __init__(self, fields: dict[str, Any]) -> None:
        self.fields = fields
        self.rows: Rows = np.array(fields["Numbers"] or fields["Codes"])[:, None]
        self.lengths: NDArray[np.int64] = np.array(fields["Lengths"])

    def new_model(self) -> BaseHMM:
        """Return a model in the faster mode, whose fit is one update with no prior."""
        fields, states = self.fields, len(self.fields["Start"])
        settings = {"implementation": "scaling", "init_params": "", "n_iter": 1}
        if fields["Emissions"] == "gaussian":
            model = GaussianHMM(states, "diag", covars_prior=0, **settings)
            model.means_ = np.array(fields["Mean"], dtype=np.float64)[:, None]
            model.covars_ = np.array(fields["SD"])[:, None] ** 2
        else:
            model = CategoricalHMM(states, **settings)
            model.emissionprob_ = np.array(fields["Probabilities"])
            model.n_features = model.emissionprob_.shape[1]
        model.startprob_ = np.array(fields["Start"], dtype=np.float64)
        model.transmat_ = np.array(fields["Transitions"], dtype=np.float64)
        return model


def iterate(model: BaseHMM, rows: Rows, lengths: NDArray[np.int64]) -> Parts:
    model.fit(rows, lengths)
    parts = [model.monitor_.history[0], model.startprob_, model.transmat_]
    if isinstance(model, GaussianHMM):
        return [*parts, model.means_, np.sqrt(model.covars_)]
    return [*parts, model.emissionprob_]


JOBS: dict[str, Callable[[BaseHMM, Rows, NDArray[np.int64]], Parts]] = {
    "score": lambda model, rows, lengths: [model.score(rows, lengths)],
    "Viterbi": lambda model, rows, lengths: model.decode(rows, lengths),
    "posterior": lambda model, rows, lengths: model.score_samples(rows, lengths),
    "EM iteration": iterate,
}


def run(job: str, workload: Workload) -> tuple[Parts, float]:
    model = workload.new_model()
    start = time.perf_counter()
    result = JOBS[job](model, workload.rows, workload.lengths)
    return result, time.perf_counter() - start


def reply(parts: Parts) -> None:
    numbers = b"".join(np.asarray(part, dtype="<f8").tobytes() for part in parts)
    sys.stdout.buffer.write(struct.pack("<Q", len(numbers) // 8) + numbers)
    sys.stdout.buffer.flush()


def main() -> None:
    print(f"hmmlearn {hmmlearn.__version__}, NumPy {np.__version__}", flush=True)
    for request in sys.stdin:
        verb, argument = request.strip().split(" ", 1)
        if verb == "load":
            workload = Workload(json.loads(argument))
            reply([])
        elif verb == "answer":
            reply(run(argument, workload)[0])
        else:
            reply([run(argument, workload)[1]])


if __name__ == "__main__":
    main()
