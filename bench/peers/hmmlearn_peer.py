"""hmmlearn's side of the benchmark."""

import logging
from collections.abc import Callable
from typing import Any

import hmmlearn  # type: ignore[import-untyped]
import numpy as np
from hmmlearn.base import BaseHMM  # type: ignore[import-untyped]
from hmmlearn.hmm import (  # type: ignore[import-untyped]
    GMMHMM,
    CategoricalHMM,
    GaussianHMM,
)
from protocol import Parts, Workload, serve


class GivenGMMHMM(GMMHMM):  # type: ignore[misc]
    def _init(self, *_: object) -> None:
        """Skip the k-means that a fit runs even if it is given every parameter."""


def new_mixture(mixture: dict[str, Any], settings: dict[str, object]) -> BaseHMM:
    means = np.stack([c["Mean"] for c in mixture["Components"]], axis=1)
    covariances = np.stack([c["Covariance"] for c in mixture["Components"]], axis=1)
    states, components, columns = means.shape
    if components == 1:
        model = GaussianHMM(states, "full", covars_prior=0, **settings)
        model.means_, model.covars_ = means[:, 0], covariances[:, 0]
        return model
    kind = "full"
    if columns == 1:  # the same model, and faster
        kind, covariances = "diag", covariances[..., 0]
    model = GivenGMMHMM(states, components, covariance_type=kind, **settings)
    model.weights_ = np.array(mixture["Weights"])
    model.means_, model.covars_ = means, covariances
    return model


def new_model(w: Workload) -> BaseHMM:
    """Return a model in the faster mode, whose fit is one update with no prior."""
    settings = {"implementation": "scaling", "init_params": "", "n_iter": 1}
    if w.mixture:
        model = new_mixture(w.mixture, settings)
    elif w.gaussian:
        model = GaussianHMM(len(w.start), "diag", covars_prior=0, **settings)
        model.means_, model.covars_ = w.mean.copy(), w.sd**2
    else:
        model = CategoricalHMM(len(w.start), **settings)
        model.emissionprob_ = w.probabilities
        model.n_features = w.probabilities.shape[1]
    model.startprob_, model.transmat_ = w.start, w.transitions
    return model


def iterate(model: BaseHMM, w: Workload) -> Parts:
    model.fit(w.rows, w.lengths)
    if isinstance(model, GMMHMM):
        emissions = [model.weights_, model.means_.reshape(len(w.start), -1)]
    elif w.mixture:
        emissions = [model.means_, model.covars_.reshape(len(w.start), -1)]
    elif w.gaussian:
        emissions = [model.means_, np.sqrt(np.diagonal(model.covars_, 0, 1, 2))]
    else:
        emissions = [model.emissionprob_]
    states = np.hstack([model.transmat_, *emissions])
    return [model.monitor_.history[0], model.startprob_, states]


JOBS: dict[str, Callable[[BaseHMM, Workload], Parts]] = {
    "score": lambda model, w: [model.score(w.rows, w.lengths)],
    "viterbi": lambda model, w: model.decode(w.rows, w.lengths),
    "posterior": lambda model, w: model.score_samples(w.rows, w.lengths),
    "em": iterate,
}


def prepare(job: str, w: Workload) -> Callable[[], Parts]:
    model = new_model(w)
    return lambda: JOBS[job](model, w)


if __name__ == "__main__":
    # A large model on few rows draws warnings about states that have no data.
    logging.disable(logging.WARNING)
    np.seterr(invalid="ignore")
    serve(f"hmmlearn {hmmlearn.__version__} on NumPy {np.__version__}", prepare)
