"""statsmodels' side of the suite models. Lists are as in protocol.py. The requests are:

    answer STATES REGRESSORS [sd] [slopes]   fit the list that follows, sharing these
    time                                     fit it again, and reply with the seconds

The list has each row's value and then its regressors. The answer is the fit's
log-likelihood, and then each state's transitions, SD, intercept and slopes.
"""

import sys
import warnings

import numpy as np
import statsmodels  # type: ignore[import-untyped]
from protocol import Parts, receive, reply, seconds
from statsmodels.tsa.api import MarkovRegression  # type: ignore[import-untyped]


def new_model(states: str, regressors: str, *shared: str) -> MarkovRegression:
    rows = receive().reshape(-1, 1 + int(regressors))
    return MarkovRegression(
        rows[:, 0].copy(),
        int(states),
        exog=rows[:, 1:].copy(),
        switching_exog="slopes" not in shared,
        switching_variance="sd" not in shared,
    )


def answer(model: MarkovRegression) -> Parts:
    fit = model.fit()
    parts = [fit.llf]
    for state in range(model.k_regimes):
        parts += [
            fit.regime_transition[:, state, 0],
            np.sqrt(fit.params[model.parameters[state, "variance"]]),
            fit.params[model.parameters[state, "exog"]],
        ]
    return parts


def serve() -> None:
    version = f"statsmodels {statsmodels.__version__} on NumPy {np.__version__}"
    print(version, flush=True)
    for request in sys.stdin.buffer:
        verb, *arguments = request.decode().split()
        if verb == "answer":
            model = new_model(*arguments)
            reply(answer(model))
        else:
            reply([seconds(model.fit)])


if __name__ == "__main__":
    # A fit that does not converge shows in its log-likelihood.
    warnings.simplefilter("ignore")
    serve()
