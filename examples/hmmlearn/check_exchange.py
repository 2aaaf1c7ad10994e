"""Holds models that pass through exchange.py, either way, to equal scores on both sides.

python check_exchange.py PATH_OF_THE_HMM_COMMAND
"""

import json
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
from exchange import load, save
from hmmlearn import hmm  # type: ignore[import-untyped]


def run(*arguments: str) -> bytes:
    return subprocess.check_output([sys.argv[1], *arguments], stderr=subprocess.DEVNULL)


def check(model: hmm.BaseHMM, family: str, rows: np.ndarray, folder: str) -> None:
    data, path = f"{folder}/data.npy", f"{folder}/model.json"
    np.save(data, rows)

    def check_scores(theirs: hmm.BaseHMM) -> None:
        ours = json.loads(run("score", path, data, "--json"))["log_likelihood"]
        np.testing.assert_allclose(ours, theirs.score(rows), rtol=1e-12)
        print(f"{family}: both sides score {ours}")

    save(model.fit(rows), [f"x{k + 1}" for k in range(rows.shape[1])], path)
    check_scores(model)
    for start in "free", "stationary":
        flags = "--emit", f"x*={family}", "--states", "3", "--start", start
        run("fit", data, *flags, "--restarts", "2", "-o", path)
        check_scores(load(path))


def main() -> None:
    here = Path(__file__).parent
    manual = (here / "../../docs/hmmlearn.md").read_text()
    if (here / "exchange.py").read_text() not in manual:
        sys.exit("docs/hmmlearn.md does not show exchange.py as it is")
    random = np.random.default_rng(1)
    regime = np.repeat(random.integers(3, size=(30, 1)), 10, axis=0)
    numbers = random.normal(regime * [2, -50], [1, 20])
    counts, codes = random.poisson(1 + regime * [3, 9]), random.binomial(3, regime / 2)
    with tempfile.TemporaryDirectory() as folder:
        check(hmm.GaussianHMM(3, random_state=1), "gaussian", numbers, folder)
        check(hmm.PoissonHMM(3, random_state=1), "poisson", counts, folder)
        check(hmm.CategoricalHMM(3, random_state=1), "categorical", codes, folder)


if __name__ == "__main__":
    main()
