"""Many bags' jobs, through the workers."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from navrisk_monitor.core.forecast.model import Model
from navrisk_monitor.parallel import KILLED, Workers
from navrisk_monitor.parameter_file import partial_parameters
from navrisk_monitor.replay.playing.job import Job, Result, refused, replay


def jobs_for(bags: Sequence[str], given: Mapping[str, Any], namespace: str | None) -> list[Job]:
    """A job for each bag. A mistake in the parameters is found here, before any is read."""
    model = partial_parameters(given).model
    Model(model)
    values = {**given, 'model': str(Path(model).expanduser().absolute())} if model else given
    return [Job(path, values, namespace, bags=len(bags), base=Path.cwd()) for path in bags]


def replayed(jobs: Sequence[Job], workers: Workers, title: str = '') -> Iterator[Result]:
    """The jobs' results, in their order."""
    return workers.map(replay, jobs, title, lambda job: refused(job, KILLED))


def with_every_robot(jobs: Sequence[Job], workers: Workers, title: str = '') -> list[Result]:
    """A bag of several robots is replayed for each, unless one is chosen. No bag counts twice."""
    jobs = list({(job.base / job.path).resolve(): job for job in jobs}.values())
    results = list(replayed(jobs, workers, title))
    others = [
        job._replace(namespace=namespace)
        for job, result in zip(jobs, results, strict=True)
        if job.namespace is None
        for namespace in result.summary.get('other_robots', ())
    ]
    return results + list(replayed(others, workers, title))
