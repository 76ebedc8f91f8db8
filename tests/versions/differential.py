"""`check` beside real releases: `python -m tests.versions.differential FOLDER PYTHON...`, an interpreter a release.

FOLDER keeps the models and what each release did with them, so a second run only repeats `check`.
"""

import importlib.util
import json
import sys
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
from tqdm import tqdm

from opdoc.registry.bundled import release_of
from opdoc.versions.check import check_model
from opdoc.versions.check_report import report_lines
from opdoc.versions.models import read_model
from opdoc.versions.targets import find_target
from tests.support import REPOSITORY, run
from tests.versions.corpus.damage import write_damaged

RUN = Path(__file__).with_name("corpus") / "run.py"


@dataclass
class Tally:
    """Pairs of a model and a release."""

    working: int = 0
    broken: int = 0
    false_passes: list[str] = field(default_factory=list)
    false_alarms: list[str] = field(default_factory=list)


def write_sound(python, models, prefix="", patterns=(), **env):
    models.mkdir(parents=True, exist_ok=True)
    run(python, "-m", "tests.versions.corpus.write", models, prefix, *patterns, cwd=REPOSITORY, env=env)


def real_outcomes(python, folder):
    """The release, and what each way of running each model gave there."""
    version = run(
        python,
        "-c",
        "import importlib.metadata as m; print(*(d.version for d in m.distributions()"
        " if d.name.replace('_', '-') in ('tensorflow', 'tensorflow-cpu')))",
    ).stdout.strip()
    run(python, RUN, folder / "models", folder / f"{version}.json")
    return release_of(version), json.loads((folder / f"{version}.json").read_text())["outcomes"]


def works(outcomes, reference):
    """Whether every way of running gave a result, and the one that the reference release gives, if it gives any."""
    expected = next((one for one in reference if "error" not in one), outcomes[0])
    return all(
        "error" not in one
        and one["dtype"] == expected["dtype"]
        and np.shape(one["values"]) == np.shape(expected["values"])
        and (
            one == expected or (one["dtype"] != "object" and np.allclose(one["values"], expected["values"], 1e-4, 1e-6))
        )
        for one in outcomes
    )


def compare(models, real):
    """`real` has the outcomes by release and then by model. The first release is the reference."""
    tally, (first, reference) = Tally(), next(iter(real.items()))
    for name in tqdm(reference, disable=None):
        check = check_model(read_model(models / name), find_target(first))
        assert (check.outcome == "same") == (first in check.runs_on)
        for release, outcomes in real.items():
            does_work = works(outcomes[name], reference[name])
            tally.working += does_work
            tally.broken += not does_work
            if does_work and release not in check.runs_on:
                there = check_model(check.model, find_target(release))
                tally.false_alarms.append("\n".join(report_lines(there)))
            elif not does_work and release in check.runs_on:
                tally.false_passes.append(f"{name} on {release}: {outcomes[name]}")
    return tally


def main(folder, *others):
    models = folder / "models"
    write_sound(sys.executable, models)
    write_sound(others[0], models, "old_", ["keras_*", "first_generation", "vocabulary"])
    if importlib.util.find_spec("jax"):
        write_sound(
            sys.executable, models, "jax_", ["keras_dense", "keras_cnn", "keras_transformer"], KERAS_BACKEND="jax"
        )
    write_damaged(models, seed=1, copies=2)
    real = dict(real_outcomes(python, folder) for python in tqdm((sys.executable, *others), disable=None))
    tally = compare(models, real)
    print(
        *(f"FALSE PASS {one}" for one in tally.false_passes),
        *(f"FALSE ALARM {one}" for one in tally.false_alarms),
        sep="\n\n",
    )
    print(f"\n{len(list(models.iterdir()))} models on {', '.join(real)}")
    print(f"{len(tally.false_passes)} false passes among {tally.broken} that fail or change")
    print(f"{len(tally.false_alarms)} false alarms among {tally.working} that work")
    return bool(tally.false_passes) or len(tally.false_alarms) >= 0.02 * tally.working


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1]).absolute(), *sys.argv[2:]))
