"""Times common kinds of work beside their peers, and prints Markdown. See docs/performance.md."""

import argparse
import statistics
import time

import numpy as np
import reprise
import runners
from catalogue import Job, jobs


def compare(job: Job, session: reprise.Session, quick: bool) -> str:
    ways, missing = {"Reprise": runners.in_reprise(job, session)}, []
    makers = runners.ON_GPU if session.backend == "cuda" else {name: runners.ON_CPU[name] for name in job.peers}
    for name, make in (makers | ({"NumPy": runners.in_numpy} if quick else {})).items():
        try:
            ways[name] = make(job)
        except ModuleNotFoundError:
            missing.append(f"{name} is not installed")
    answers = {name: [*map(way.fetch, way.run(way.start()))] for name, way in ways.items()}
    for name, answer in answers.items():
        for ours, theirs in zip(answers["Reprise"], answer, strict=True):
            np.testing.assert_allclose(ours, theirs, 1e-8, 1e-10, err_msg=f"{job.name}, against {name}")

    times: dict[str, list[float]] = {name: [] for name in ways}
    for _ in range(1 if quick else 5):
        for name, way in ways.items():
            time.sleep(0 if quick else 0.15)  # The last one's threads may still be spinning.
            way.run(way.start())  # And after that the processors are slow for a while.
            state = way.start()
            start = time.perf_counter()
            way.run(state)
            times[name].append(1e3 * (time.perf_counter() - start) / job.count)
    ours = statistics.median(times.pop("Reprise"))
    peers = sorted((statistics.median(each), name) for name, each in times.items())
    listed = "; ".join([f"{name} {milliseconds:.3g}" for milliseconds, name in peers] + missing)
    return f"| {job.name} | {ours:.3g} | {listed} | {f'{ours / peers[0][0]:.2f}' if peers else ''} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--quick", action="store_true", help="small sizes, which check the answers but give no useful figure"
    )
    parser.add_argument("--backend", choices=["auto", "cuda", "cpu"], default="auto")
    parser.add_argument("steps", nargs="*", help="only the jobs with these functions of steps.py")
    options = parser.parse_args()
    print("| job | Reprise, ms a step | peers | ratio to the best |\n|---|--:|---|--:|")
    for job in jobs(0.02 if options.quick else 1):
        if options.steps and job.step.__name__ not in options.steps:
            continue
        try:
            with runners.threads_of(job), reprise.Session(backend=options.backend) as session:
                print(compare(job, session, options.quick), flush=True)
        except ModuleNotFoundError as error:
            print(f"| {job.name} | | needs {error.name} | |")


if __name__ == "__main__":
    main()
