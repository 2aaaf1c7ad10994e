"""Writes the Parquet files beside it with pyarrow. The tests spell the same values."""

from collections.abc import Callable
from datetime import date, datetime, time
from decimal import Decimal
from pathlib import Path
from typing import Any
from uuid import UUID

import pyarrow as pa
import pyarrow.parquet as pq


def write(name: str, *groups: pa.Table, spark: bool = False, **options: object) -> None:
    path = Path(__file__).with_name(f"{name}.parquet")
    create: Callable[..., Any] = pq.ParquetWriter
    with create(path, groups[0].schema, store_schema=False, **options) as writer:
        for group in groups:
            writer.write_table(group)
        if spark:
            writer.add_key_value_metadata({"org.apache.spark.version": "4.0.0"})


def around_null(first: object, last: object, kind: pa.DataType) -> pa.Array:
    return pa.array([first, None, last], kind)


def types() -> pa.Table:
    early, late = map(
        datetime.fromisoformat, ["1969-12-31 23:59:59.25", "2024-01-31 14:00"]
    )
    columns = {
        "double": (0.1, float("-inf"), pa.float64()),
        "float": (0.1, -2.5, pa.float32()),
        "half": (-1.5, 2.0**-24, pa.float16()),
        "int8": (-128, 127, pa.int8()),
        "int32": (-(2**31), 7, pa.int32()),
        "int64": (-(2**63), 2**63 - 1, pa.int64()),
        "uint16": (0, 2**16 - 1, pa.uint16()),
        "uint32": (1, 2**32 - 1, pa.uint32()),
        "uint64": (1, 2**63 - 1, pa.uint64()),
        "huge": (1, 2**64 - 1, pa.uint64()),
        "bool": (True, False, pa.bool_()),
        "date": (date(1, 1, 1), date(2024, 2, 29), pa.date32()),
        "local": (early, late, pa.timestamp("ms")),
        "instant": (early, 1, pa.timestamp("ns", "UTC")),
        "string": ("", "größe", pa.string()),
        "cents": (Decimal("-0.05"), Decimal("123.40"), pa.decimal128(5, 2)),
        "wide": (Decimal(-(10**25)), Decimal("0.001"), pa.decimal128(38, 3)),
        "time": (time(0), time(23, 59, 59, 5000), pa.time32("ms")),
        "uuid": (UUID(int=1).bytes, UUID(int=0xAB << 120).bytes, pa.uuid()),
        "binary": (b"\xff\x00", b"", pa.binary()),
        "pair": (b"ab", b"\x80c", pa.binary(2)),
        "null": (None, None, pa.null()),
    }
    return pa.table({name: around_null(*column) for name, column in columns.items()})


def nested() -> pa.Table:
    point = pa.struct([("x", pa.float64()), ('"on"', pa.list_(pa.date32()))])
    points = [{"x": float("inf"), '"on"': [date(2024, 1, 31)]}, None, {"x": 0.5}]
    columns = {
        "list": ([1, None, 3], [], pa.list_(pa.int32())),
        "lists": ([["a"], [], None, ["b", "\n"]], [[]], pa.list_(pa.list_(pa.utf8()))),
        "map": ([(1, True), (2, None)], [], pa.map_(pa.int8(), pa.bool_())),
        "struct": (points[0], {}, point),
        "structs": (points, [None], pa.list_(point)),
        "after": (1, 2, pa.int64()),
    }
    return pa.table({name: around_null(*column) for name, column in columns.items()})


def series() -> pa.Table:
    rows = range(150)
    schema = pa.schema(
        [
            pa.field("index", pa.int64(), nullable=False),
            ("swing", pa.int32()),
            ("level", pa.float64()),
            ("flag", pa.bool_()),
            ("word", pa.string()),
            ("name", pa.string()),
        ]
    )
    columns = [
        list(rows),
        [2**31 - 1 - k if k % 2 else k - 2**31 for k in rows],
        [k / 4 if k % 7 else None for k in rows],
        [k % 3 == 0 for k in rows],
        ["abc"[k % 3] if k % 5 else None for k in rows],
        [f"name {k}" if k % 11 else None for k in rows],
    ]
    return pa.table(columns, schema=schema)


def main() -> None:
    write("types", types())
    write("plain", types(), use_dictionary=False, store_decimal_as_integer=True)
    write("nested", nested()[:2], nested()[2:])
    for codec in ["gzip", "brotli", "zstd", "lz4"]:
        version = "2.0" if codec in ["gzip", "zstd"] else "1.0"
        write(codec, series()[:40], compression=codec, data_page_version=version)
    encodings = {
        "index": "DELTA_BINARY_PACKED",
        "swing": "DELTA_BINARY_PACKED",
        "level": "BYTE_STREAM_SPLIT",
        "flag": "RLE",
        "word": "DELTA_LENGTH_BYTE_ARRAY",
        "name": "DELTA_BYTE_ARRAY",
    }
    write(
        "encodings",
        series(),
        use_dictionary=False,
        column_encoding=encodings,
        compression="none",
        data_page_version="2.0",
    )

    # Small pages, dictionaries that overflow, and an empty group between two others.
    write(
        "groups",
        series()[:100],
        series()[:0],
        series()[100:],
        write_statistics=False,
        write_page_checksum=True,
        write_batch_size=25,
        data_page_size=100,
        dictionary_pagesize_limit=100,
    )

    write("int96", types().select(["local"]), use_deprecated_int96_timestamps=True)
    first, last = map(datetime.fromisoformat, ["0001-01-01", "9999-12-31"])
    far = pa.table({"far": around_null(first, last, pa.timestamp("us"))})
    write("spark", far, spark=True, use_deprecated_int96_timestamps=True)


if __name__ == "__main__":
    main()
