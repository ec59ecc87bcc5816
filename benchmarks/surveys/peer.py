"""The peer: StepMix's latent classes. Run by `benchmarks.surveys` with the Python of StepMix's own environment.

Takes a .npy file of coded answers (NaN for a blank) and k. Prints the labels and the CPU time as JSON.
"""

import json
import sys
import time

import numpy as np
from stepmix import StepMix  # type: ignore[import-not-found, unused-ignore]


def main(path: str, k: str) -> None:
    answers = np.load(path)
    start = time.process_time()
    # It stops at Tagvine's tolerance. Its own, 1e-10, takes several times as long.
    model = StepMix(
        n_components=int(k), measurement="categorical_nan", n_init=3, abs_tol=1e-5, random_state=0, progress_bar=0
    )
    labels = model.fit(answers).predict(answers)
    print(json.dumps({"labels": labels.tolist(), "seconds": time.process_time() - start}))


if __name__ == "__main__":
    main(*sys.argv[1:])
