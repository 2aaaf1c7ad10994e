"""hmmlearn's side of the suite fits. Lists are as in protocol.py. The requests are:

    load FAMILY FEWEST MOST GOAL   keep the list that follows as one sequence
    default SEED   fit each number of states, and pick one by BIC
    tuned SEED     the same, with the settings that best reach an optimum, until GOAL

The reply to a fit is its seconds. Unless it raised an error, there follow its states,
its score, whether it collapsed, and its start, transitions and emission parameters.
"""

import logging
import sys
import time
import warnings
from typing import Any

import hmmlearn  # type: ignore[import-untyped]
import numpy as np
from hmmlearn import hmm
from hmmlearn.base import BaseHMM, ConvergenceMonitor  # type: ignore[import-untyped]
from numpy.typing import NDArray
from protocol import Parts, receive, reply

MODELS = {
    "poisson": hmm.PoissonHMM,
    "gaussian": hmm.GaussianHMM,
    "categorical": hmm.CategoricalHMM,
}
TUNED = {"implementation": "scaling", "n_iter": 1000, "tol": 1e-4}
# The defaults are in the data's unit, and keep a fit of small values from its optimum.
NO_VARIANCE_PRIOR = {"min_covar": 0, "covars_prior": 0}
# A state whose SD is less than this share of the data's has shrunk onto one value.
COLLAPSED_SD = 1e-3


class GoalMonitor(ConvergenceMonitor):  # type: ignore[misc]
    goal = np.inf

    @property
    def converged(self) -> bool:
        return bool(self.history[-1] >= self.goal or super().converged)


def describe(model: BaseHMM, rows: NDArray[Any]) -> Parts:
    collapsed = False
    if isinstance(model, hmm.GaussianHMM):
        sd = np.sqrt(model.covars_)
        emission, collapsed = [model.means_, sd], sd.min() < COLLAPSED_SD * rows.std()
    elif isinstance(model, hmm.PoissonHMM):
        emission = [model.lambdas_]
    else:
        emission = [model.emissionprob_]
    outcome = [model.n_components, model.score(rows), collapsed]
    return [outcome, model.startprob_, model.transmat_, *emission]


def attempt(models: list[BaseHMM], rows: NDArray[Any]) -> Parts:
    """Time only the fits. One that fails leaves the others to choose from."""
    seconds, fitted = 0.0, []
    for model in models:
        start = time.perf_counter()
        try:
            try:
                model.fit(rows)
            finally:
                seconds += time.perf_counter() - start
            fitted.append((model.bic(rows), describe(model, rows)))
        except ValueError:
            continue
    return [seconds, *min(fitted, key=lambda fit: fit[0], default=(0, []))[1]]


def serve() -> None:
    print(f"hmmlearn {hmmlearn.__version__} on NumPy {np.__version__}", flush=True)
    for request in sys.stdin.buffer:
        verb, *arguments = request.decode().split()
        if verb == "load":
            family, fewest, most, goal = arguments
            GoalMonitor.goal = float(goal)
            rows = receive().astype(float if family == "gaussian" else int)[:, None]
            tuned = TUNED | NO_VARIANCE_PRIOR if family == "gaussian" else TUNED
            reply([])
        else:
            settings = tuned if verb == "tuned" else {}
            models = [
                MODELS[family](states, random_state=int(arguments[0]), **settings)
                for states in range(int(fewest), int(most) + 1)
            ]
            if verb == "tuned":
                for model in models:
                    model.monitor_ = GoalMonitor(model.tol, model.n_iter, False)
            reply(attempt(models, rows))


if __name__ == "__main__":
    # A poor start draws warnings, and is counted as a miss.
    logging.disable(logging.WARNING)
    warnings.simplefilter("ignore")
    serve()
