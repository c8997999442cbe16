"""Draws an experiment file from a seed: every primitive, at settings and sizes that nobody tuned to.

It takes only the settings for which CUB's baselines are built. configs/wide.json is one such file.
"""

import argparse
import json
import math
import random
from collections.abc import Iterator
from typing import Any

Settings = dict[str, Any]

SIZE_CLASSES = [(2e4, 4e5), (4e5, 4e6), (4e6, 4e7)]
TYPES = ["u32", "i32", "f32", "u64", "i64", "f64"]
NARROW_TYPES = ["u16", "i16", "f16", "bf16", "u8", "i8"]
KEYS = ["uniform", "normal", "zipf", "sorted", "reversed", "few-unique", "low-entropy", "narrow",
        "runs", "depth", "morton", "permutation"]
BUCKET_KEYS = ["uniform", "normal", "zipf", "sorted", "low-entropy", "morton"]
# How many cases of each kind a size class gets.
KINDS = {"scan": 4, "reduce": 4, "radix-sort": 6, "argsort": 3, "bucket-sort": 5, "compact": 2,
         "run-length": 2, "histogram": 4, "top-k": 3, "segmented scan": 3, "segmented reduce": 3,
         "segmented sort": 4, "count": 3, "narrow sum": 2, "narrow sort": 2}


class Draw(random.Random):
    """It uses random() alone, which gives the same numbers in every version of Python."""

    def one_of(self, values: list[Any]) -> Any:
        return values[int(self.random() * len(values))]

    def between(self, low: float, high: float) -> int:
        """Each octave is as likely as the next."""
        return int(math.exp(math.log(low) + self.random() * math.log(high / low)))

    def layout(self, n: int) -> Settings:
        return dict(self.one_of([{"row": self.between(4, 500)}, {"row": self.between(500, n / 8)},
                                 {"segments": f"ragged:{self.between(2, 2000)}"},
                                 {"segments": self.one_of(["skewed", "giant"])}]))

    def narrow_settings(self, kind: str) -> Settings:
        pick = self.one_of
        if kind == "narrow sum":
            return {**pick([{"primitive": "scan", "mode": pick(["exclusive", "inclusive"])},
                            {"primitive": "reduce"}]), "type": pick(NARROW_TYPES)}
        return {**pick([{"primitive": "argsort"}, {"primitive": "radix-sort"},
                        {"primitive": "radix-sort", "values": "u32"}]),
                "type": pick(["u16", "f16", "bf16"]), "distribution": pick(KEYS)}

    def settings(self, kind: str, n: int) -> Settings:
        # These draw apart, so that a seed's other cases do not depend on them.
        if kind.startswith("narrow"):
            return {"primitive": kind, "n": n, **self.narrow_settings(kind)}
        pick = self.one_of
        keys = {"type": pick(TYPES), "distribution": pick(KEYS)}
        buckets = {"buckets": self.between(8, 65536), "distribution": pick(BUCKET_KEYS)}
        narrow = {"type": pick(["u32", "f32"])}
        order = {"order": pick(["ascending", "descending"])}
        options: dict[str, Settings] = {
            "scan": {"type": pick(TYPES), "op": pick(["sum", "sum", "min", "max"]),
                     "mode": pick(["exclusive", "inclusive"])},
            "reduce": {"type": pick(TYPES), "op": pick(["sum", "min", "max", "argmin", "argmax"])},
            "radix-sort": {**keys, **order, "values": pick(["none", "u32", "u32", "u64"])},
            "argsort": {**keys, **order},
            "bucket-sort": {**buckets, "values": pick(["none", "u32", "u32", "u64"])},
            "compact": keys,
            "run-length": keys,
            "histogram": pick([buckets, buckets, {"type": "f32", "range": "-4:4", **buckets,
                                                  "distribution": "normal"}]),
            "top-k": {**keys, **narrow, "k": self.between(1, 4096)},
            "segmented scan": {"primitive": "scan", **narrow, **self.layout(n)},
            "segmented reduce": {"primitive": "reduce", **narrow, **self.layout(n)},
            "segmented sort": {**pick([{"primitive": "argsort"}, {"primitive": "radix-sort"},
                                       {"primitive": "radix-sort", "values": "u32"}]),
                               **narrow, **self.layout(n)},
            "count": {**pick([{"primitive": name} for name in ("scan", "reduce", "compact", "histogram")]
                             + [{"primitive": "radix-sort", "values": "u32"}] * 2),
                      "count": n, "n": min(n * self.between(1, 30), 10**8)}}
        return {"primitive": kind, "n": n, **options[kind]}


def experiments(seed: int) -> Iterator[Settings]:
    draw = Draw(seed)
    for kind, cases in KINDS.items():
        for sizes in SIZE_CLASSES * cases:
            yield draw.settings(kind, draw.between(*sizes))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("seed", type=int)
    seed = parser.parse_args().seed
    lines = ",\n".join(f"    {json.dumps(settings)}" for settings in experiments(seed))
    print(f"""{{
  "$schema": "schema/experiment.schema.json",
  "name": "wide",
  "defaults": {{"backend": ["vulkan", "cub"], "seed": {seed}}},
  "experiments": [
{lines}
  ]
}}""")


if __name__ == "__main__":
    main()
