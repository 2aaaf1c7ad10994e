"""Write the arrays that the tests read. Run it in this folder."""

import numpy as np
import numpy.typing as npt
import pandas as pd  # type: ignore[import-untyped]


def save(name: str, array: npt.ArrayLike, version: int = 1) -> None:
    with open(f"{name}.npy", "wb") as file:
        np.lib.format.write_array(file, np.asarray(array), version=(version, 0))


def main() -> None:
    table = pd.DataFrame({"a": [0.1, np.nan, -3.0], "b": [1e300, 5.0, -np.inf]})
    save("fortran", np.asfortranarray(table.values))
    save("rows", np.ascontiguousarray(table.values), version=2)
    save("halves", np.array([1.5, -(2**-24), 65504, np.inf, np.nan], ">f2"))
    save("words", np.array([["sun", "é雨"], ["", "a b"]], ">U3"))
    save("objects", np.array([1, "a"], object))

    days = pd.to_datetime(["2024-01-31 14:30:00.25", None])
    records = pd.DataFrame({"é}": [1, -2], "it's": [True, False], "雨\xa0": days})
    save("records", records.to_records(index=False), version=3)

    padded = np.dtype([("é", "i1"), ("x", ">f4"), ("s", "S3")], align=True)
    save("padded", np.array([(-1, 0.1, b"ab"), (2, 2.5, b"c\0d")], padded))

    units = ["Y", "M", "W", "D", "h", "15m", "s", "ms", "us", "ns"]
    moments = ["1969-07-20T20:17:40.123456789", "NaT"]
    times = [np.array(moments, "M8[ns]").astype(f"M8[{unit}]") for unit in units]
    save("times", np.rec.fromarrays(times, names=units))


if __name__ == "__main__":
    main()
