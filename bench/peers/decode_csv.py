"""What `hmm decode MODEL INPUT -o OUTPUT` does, with pandas and hmmlearn."""

import json
import sys
from pathlib import Path

import numpy as np
import pandas as pd  # type: ignore[import-untyped]
from hmmlearn.hmm import GaussianHMM  # type: ignore[import-untyped]


def decode(model_path: str, input_path: str, output_path: str) -> None:
    fields = json.loads(Path(model_path).read_text())
    (emission,) = fields["emissions"]
    model = GaussianHMM(len(fields["start"]), "diag", implementation="scaling")
    model.startprob_ = np.array(fields["start"])
    model.transmat_ = np.array(fields["transitions"])
    model.means_ = np.array(emission["mean"], dtype=np.float64)[:, None]
    model.covars_ = np.array(emission["sd"])[:, None] ** 2

    table = pd.read_csv(input_path)
    table["state"] = model.predict(table[[emission["column"]]].to_numpy()) + 1
    table.to_csv(output_path, index=False)


if __name__ == "__main__":
    decode(*sys.argv[1:])
