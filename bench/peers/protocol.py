"""How a peer talks to the benchmark.

It prints a line that names its version, and then serves requests, one a line:

    load JSON    keep this model, and the list that follows as its data, column by column
    answer JOB   run the job, and reply with its result, laid out as in jobs.go
    time JOB     run the job, and reply with the seconds that it took

A list, and so a reply, is a little-endian 64-bit count and then that many float64s.
"""

import json
import struct
import sys
import time
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

Parts = Sequence[ArrayLike]


class Workload:
    def __init__(self, fields: dict[str, Any], values: NDArray[np.float64]) -> None:
        def floats(name: str) -> NDArray[np.float64]:
            return np.array(fields[name] or [], dtype=np.float64)

        self.gaussian = fields["Probabilities"] is None
        self.start, self.transitions = floats("Start"), floats("Transitions")
        self.mean, self.sd = floats("Mean").T, floats("SD").T  # states by columns
        self.mixture: dict[str, Any] | None = fields["Mixture"]
        self.probabilities = floats("Probabilities")
        self.lengths: NDArray[np.int64] = np.array(fields["Lengths"])
        self.rows: NDArray[Any] = np.ascontiguousarray(
            values.reshape(-1, self.lengths.sum()).T,
            dtype=np.float64 if self.gaussian else np.int64,
        )


def receive() -> NDArray[np.float64]:
    (count,) = struct.unpack("<Q", sys.stdin.buffer.read(8))
    return np.frombuffer(sys.stdin.buffer.read(8 * count), dtype="<f8").copy()


def reply(parts: Parts) -> None:
    numbers = b"".join(np.asarray(part, dtype="<f8").tobytes() for part in parts)
    sys.stdout.buffer.write(struct.pack("<Q", len(numbers) // 8) + numbers)
    sys.stdout.buffer.flush()


def seconds(run: Callable[[], Parts]) -> float:
    start = time.perf_counter()
    _freed_off_the_clock = run()
    return time.perf_counter() - start


def serve(
    version: str, prepare: Callable[[str, Workload], Callable[[], Parts]]
) -> None:
    """Serve until the input ends. Only the function that prepare returns is timed."""
    print(version, flush=True)
    for request in sys.stdin.buffer:
        verb, argument = request.decode().strip().split(" ", 1)
        if verb == "load":
            workload = Workload(json.loads(argument), receive())
            reply([])
        elif verb == "answer":
            reply(prepare(argument, workload)())
        else:
            reply([seconds(prepare(argument, workload))])
