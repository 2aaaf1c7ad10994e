import json
from pathlib import Path
from typing import Any

import numpy as np
from hmmlearn import hmm  # type: ignore[import-untyped]


def save(model: hmm.BaseHMM, columns: list[str], path: str) -> None:
    """Write a fitted hmmlearn model, whose features are these columns of the data."""
    emissions: list[dict[str, Any]]
    if isinstance(model, hmm.CategoricalHMM):
        symbols = [str(code) for code in range(model.emissionprob_.shape[1])]
        table = {"symbols": symbols, "probabilities": model.emissionprob_}
        emissions = [{"family": "categorical", **table}]
    elif isinstance(model, hmm.PoissonHMM):
        emissions = [{"family": "poisson", "rate": r} for r in model.lambdas_.T]
    elif type(model) is hmm.GaussianHMM and model.covariance_type == "diag":
        sds = np.sqrt(np.diagonal(model.covars_, axis1=1, axis2=2))
        pairs = zip(model.means_.T, sds.T, strict=True)
        emissions = [{"family": "gaussian", "mean": m, "sd": s} for m, s in pairs]
    else:
        raise ValueError(f"cannot save {model}")
    named = [{**e, "column": c} for e, c in zip(emissions, columns, strict=True)]
    file = {
        "start": model.startprob_,
        "transitions": model.transmat_,
        "emissions": named,
    }
    Path(path).write_text(json.dumps(file, default=np.ndarray.tolist))


def load(path: str) -> hmm.BaseHMM:
    """Read a model file. Its features, and its symbols' codes, are in the file's order."""
    file = json.loads(Path(path).read_text(encoding="utf-8"))
    emissions, moves = file["emissions"], np.array(file["transitions"])

    def by_state(key: str) -> np.ndarray:
        return np.array([e[key] for e in emissions], dtype=float).T

    match [e["family"] for e in emissions]:
        case ["categorical"]:
            model = hmm.CategoricalHMM(len(moves))
            model.emissionprob_ = np.array(emissions[0]["probabilities"])
        case families if set(families) == {"poisson"}:
            model = hmm.PoissonHMM(len(moves))
            model.lambdas_ = by_state("rate")
        case families if set(families) == {"gaussian"}:
            model = hmm.GaussianHMM(len(moves), "diag")
            model.means_, model.covars_ = by_state("mean"), by_state("sd") ** 2
        case families:
            raise ValueError(f"hmmlearn has no model of {families}")
    model.transmat_, model.startprob_ = moves, np.array(file["start"])
    if file["start"] == "stationary":
        model.startprob_ = model.get_stationary_distribution()
    return model
