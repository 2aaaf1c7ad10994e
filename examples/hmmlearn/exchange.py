import json
from pathlib import Path
from typing import Any

import numpy as np
from hmmlearn import hmm  # type: ignore[import-untyped]

Json = dict[str, Any]
BEYOND_HMMLEARN = {"second_order", "covariates", "durations", "end", "edges", "zero"}


def emissions_of(model: hmm.BaseHMM, columns: list[str]) -> list[Json]:
    def apart(family: str, parts: list[Json]) -> list[Json]:
        pairs = zip(columns, parts, strict=True)
        return [{"family": family, "column": c, **part} for c, part in pairs]

    joint = {"family": "mvgaussian", "columns": columns}
    if isinstance(model, hmm.CategoricalHMM):
        table = model.emissionprob_
        symbols = [str(code) for code in range(table.shape[1])]
        return apart("categorical", [{"symbols": symbols, "probabilities": table}])
    if isinstance(model, hmm.PoissonHMM):
        return apart("poisson", [{"rate": rate} for rate in model.lambdas_.T])
    if not isinstance(model, hmm.GaussianHMM | hmm.GMMHMM):
        raise TypeError(f"cannot save {model}")
    means, covars, kind = model.means_, model.covars_, model.covariance_type
    if isinstance(model, hmm.GMMHMM):
        if kind == "tied":
            covars = np.stack([covars] * model.n_mix, axis=1)
        elif kind != "full":
            covars = np.atleast_3d(covars)[..., None] * np.eye(len(columns))
        pairs = zip(means.swapaxes(0, 1), covars.swapaxes(0, 1), strict=True)
        parts = [{**joint, "mean": m, "covariance": c} for m, c in pairs]
        return [{"family": "mixture", "weights": model.weights_, "components": parts}]
    if kind in ("full", "tied"):
        return [{**joint, "mean": means, "covariance": covars}]
    covars = covars[:: len(covars) // len(means)]  # a spherical fit repeats each
    pairs = zip(means.T, np.sqrt(np.diagonal(covars, 0, 1, 2)).T, strict=True)
    return apart("gaussian", [{"mean": mean, "sd": sd} for mean, sd in pairs])


def save(model: hmm.BaseHMM, columns: list[str], path: str) -> None:
    """Write a fitted hmmlearn model, whose features are these columns of the data."""
    chain = {"start": model.startprob_, "transitions": model.transmat_}
    file = {**chain, "emissions": emissions_of(model, columns)}
    Path(path).write_text(json.dumps(file, default=np.ndarray.tolist))


def expressible(part: Json) -> Json:
    if keys := BEYOND_HMMLEARN & part.keys():
        raise ValueError(f"hmmlearn has no model with {sorted(keys)}")
    return part


def load(path: str) -> hmm.BaseHMM:
    """Read a model file. Its features, and its symbols' codes, are in the file's order."""
    file = json.loads(Path(path).read_bytes(), object_hook=expressible)
    parts, moves = file["emissions"], np.array(file["transitions"])
    weights = parts[0].get("weights") if len(parts) == 1 else None
    parts = parts[0]["components"] if weights else parts

    def by_state(key: str) -> np.ndarray:
        return np.stack([part[key] for part in parts], axis=1, dtype=float)

    match sorted({part["family"] for part in parts}), weights:
        case ["categorical"], None if len(parts) == 1:
            model = hmm.CategoricalHMM(len(moves))
            model.emissionprob_ = by_state("probabilities")[:, 0]
        case ["poisson"], None:
            model = hmm.PoissonHMM(len(moves))
            model.lambdas_ = by_state("rate")
        case ["gaussian"], None:
            model = hmm.GaussianHMM(len(moves), "diag")
            model.means_, model.covars_ = by_state("mean"), by_state("sd") ** 2
        case ["mvgaussian"], None if len(parts) == 1:
            model = hmm.GaussianHMM(len(moves), "full")
            model.means_, model.covars_ = by_state("mean")[:, 0], parts[0]["covariance"]
        case ["gaussian"], list():
            model = hmm.GMMHMM(len(moves), len(parts), covariance_type="spherical")
            model.means_ = by_state("mean")[..., None]
            model.weights_, model.covars_ = np.array(weights), by_state("sd") ** 2
        case ["mvgaussian"], list():
            model = hmm.GMMHMM(len(moves), len(parts), covariance_type="full")
            model.means_ = by_state("mean")
            model.weights_, model.covars_ = np.array(weights), by_state("covariance")
        case families, _:
            raise ValueError(f"hmmlearn has no such model of {families}")
    model.transmat_, model.startprob_ = moves, np.array(file["start"])
    if file["start"] == "stationary":
        model.startprob_ = model.get_stationary_distribution()
    return model
