"""pandas' side of the suite files.

    make FILE ROWS COLUMNS   write a table in the format that the extension names
    time FILE [OUTPUT]       read it, or write it with one more column

A timing prints its seconds, and the rows and the sum of the columns c1, c2, ...
"""

import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd  # type: ignore[import-untyped]


def read(path: Path) -> pd.DataFrame:
    match path.suffix:
        case ".jsonl":
            return pd.read_json(path, lines=True)
        case ".parquet":
            return pd.read_parquet(path)
        case ".xlsx":
            return pd.read_excel(path)
        case ".npy":
            return pd.DataFrame(np.load(path))
    return pd.read_csv(path, sep="\t" if path.suffix == ".tsv" else ",")


def write(table: pd.DataFrame, path: Path) -> None:
    match path.suffix:
        case ".jsonl":
            table.to_json(path, orient="records", lines=True, date_format="iso")
        case ".parquet":
            table.to_parquet(path, index=False)
        case ".xlsx":
            table.to_excel(path, index=False)
        case ".npy":
            np.save(path, np.ascontiguousarray(table.select_dtypes(float)))
        case _:
            table.to_csv(path, sep="\t" if path.suffix == ".tsv" else ",", index=False)


def make(path: Path, rows: int, columns: int) -> None:
    """One column of numbers comes with one of times and one of symbols."""
    random = np.random.default_rng(1)
    names = [f"c{k + 1}" for k in range(columns)]
    table = pd.DataFrame(random.normal(size=(rows, columns)), columns=names)
    if columns == 1:
        table.insert(0, "time", pd.date_range("2020-01-01", periods=rows, freq="min"))
        table["sky"] = random.choice(["clear", "cloudy", "rain", "snow"], rows)
    write(table, path)


def measure(path: Path, output: Path | None) -> None:
    with tempfile.TemporaryDirectory() as folder:  # so that no import is timed
        make(Path(folder, path.name), 10, 1)
        read(Path(folder, path.name))
    start = time.perf_counter()
    table = read(path)
    if output:
        table = table.copy()  # in one block, as pandas advises
        table["state"] = pd.Categorical.from_codes(table.index % 2, ["low", "high"])
        start = time.perf_counter()
        write(table, output)
    seconds = time.perf_counter() - start
    numbers = [c for c in table.columns if c not in ("time", "sky", "state")]
    print(seconds, len(table), sum(table[c].sum() for c in numbers))


if __name__ == "__main__":
    verb, file, *rest = sys.argv[1:]
    if verb == "make":
        make(Path(file), *map(int, rest))
    else:
        measure(Path(file), Path(rest[0]) if rest else None)
