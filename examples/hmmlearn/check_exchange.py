"""Holds models that pass through exchange.py, either way, to equal scores on both sides.

python check_exchange.py PATH_OF_THE_HMM_COMMAND
"""

import contextlib
import json
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
from exchange import load, save
from hmmlearn import hmm  # type: ignore[import-untyped]

COMMAND = Path(shutil.which(sys.argv[1]) or sys.argv[1]).resolve()
DATA, MODEL = "data.npy", "model.json"


def run(*arguments: str) -> bytes:
    return subprocess.check_output([COMMAND, *arguments], stderr=subprocess.DEVNULL)


def check_scores(model: hmm.BaseHMM, rows: np.ndarray, title: str) -> None:
    ours = json.loads(run("score", MODEL, DATA, "--json"))["log_likelihood"]
    np.testing.assert_allclose(ours, model.score(rows), rtol=1e-12, equal_nan=False)
    print(f"{title}: both sides score {ours}")


def fit(rows: np.ndarray, flags: str) -> None:
    np.save(DATA, rows)
    run("fit", DATA, "--states", "3", "--restarts", "2", "-o", MODEL, *flags.split())


def check_save(model: hmm.BaseHMM, rows: np.ndarray) -> None:
    np.save(DATA, rows)
    save(model.fit(rows), [f"x{k + 1}" for k in range(rows.shape[1])], MODEL)
    title = f"{type(model).__name__} {getattr(model, 'covariance_type', '')}".strip()
    check_scores(model, rows, f"saved {title}")
    check_scores(load(MODEL), rows, f"saved and loaded {title}")


def check_load(rows: np.ndarray, flags: str) -> None:
    for start in "free", "stationary":
        fit(rows, f"{flags} --start {start}")
        check_scores(load(MODEL), rows, f"loaded {flags} --start {start}")


def check_refusal(cause: str) -> None:
    try:
        load(MODEL)
    except ValueError as error:
        if cause not in str(error):
            raise
        print(f"refused: {error}")
    else:
        sys.exit(f"load accepted a model with {cause}")


def check_refusals(numbers: np.ndarray, counts: np.ndarray) -> None:
    for cause, rows, flags in (
        ("second_order", numbers, "--emit x1=gaussian --order 2"),
        ("covariates", numbers, "--emit x1=gaussian --transitions-on x2"),
        ("durations", numbers, "--emit x1=gaussian --durations poisson"),
        ("end", numbers, "--emit x1=gaussian --topology left-right --end last"),
        ("zero", counts, "--emit x1=gamma"),
        ("regression", numbers, "--emit x1=gaussian --lags 1"),
        ("mixture", numbers, "--emit x*=2*gaussian"),
        ("poisson", counts, "--emit x1=2*poisson"),
        ("student", numbers, "--emit x1=gaussian+student"),
        ("categorical", counts, "--emit x*=categorical"),
    ):
        fit(rows, flags)
        check_refusal(cause)
    emission = {"family": "poisson", "column": "x1", "rate": [1]}
    sparse = {"start": [1], "edges": [["1", "1", 1]], "emissions": [emission]}
    Path(MODEL).write_text(json.dumps(sparse))
    check_refusal("edges")


def main() -> None:
    here = Path(__file__).parent
    manual = (here / "../../docs/hmmlearn.md").read_text()
    if (here / "exchange.py").read_text() not in manual:
        sys.exit("docs/hmmlearn.md does not show exchange.py as it is")
    random = np.random.default_rng(1)
    regime = np.repeat(random.integers(3, size=(30, 1)), 10, axis=0)
    numbers = random.normal(regime * [2, -50], [1, 20]) @ [[1, 8], [0, 1]]
    counts, codes = random.poisson(1 + regime * [3, 9]), random.binomial(3, regime / 2)

    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        check_save(hmm.PoissonHMM(3, random_state=1), counts)
        check_save(hmm.CategoricalHMM(3, random_state=1), codes)
        for kind in "spherical", "diag", "full", "tied":
            for rows in numbers, numbers[:, :1]:
                # A longer fit of a mixture can leave a component with no variance.
                settings = {"covariance_type": kind, "random_state": 1, "n_iter": 2}
                check_save(hmm.GaussianHMM(3, **settings), rows)
                check_save(hmm.GMMHMM(3, 4, **settings), rows)
        check_load(counts, "--emit x*=poisson")
        check_load(codes, "--emit x*=categorical")
        check_load(numbers, "--emit x*=gaussian")
        check_load(numbers, "--emit x*=mvgaussian")
        check_load(numbers, "--emit x*=mvgaussian --share covariance")
        check_load(numbers, "--emit x*=2*mvgaussian")
        check_load(numbers[:, :1], "--emit x*=2*gaussian")
        check_refusals(numbers, counts)


if __name__ == "__main__":
    main()
