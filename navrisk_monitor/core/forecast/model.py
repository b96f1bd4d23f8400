"""Loads a model file, refuses one that does not fit, and runs it."""

import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from importlib import resources
from itertools import chain
from operator import itemgetter
from pathlib import Path
from typing import Any

import numpy as np
import onnxruntime

from navrisk_monitor.core.forecast.features import NAMES, Features
from navrisk_monitor.core.samples import Array
from navrisk_monitor.errors import ModelError

FORMAT_VERSION = 1
METADATA_KEY = 'navrisk'
INPUT, OUTPUT = 'features', 'probabilities'
HORIZON = 5.0  # s
# Each of these outputs is the probability of a failure of that kind within that many seconds.
OUTPUTS = (
    *(('collision', seconds) for seconds in (1.0, 2.0, 3.0, HORIZON)),
    *(('near_miss', seconds) for seconds in (1.0, 2.0, 3.0, HORIZON)),
    ('path_deviation', HORIZON),
)
KINDS = ('collision', 'near_miss', 'path_deviation')
AT_HORIZON = tuple(OUTPUTS.index((kind, HORIZON)) for kind in KINDS)
IMMINENCE = OUTPUTS.index(('collision', 1.0))  # it raises ERROR
SCORE = len(OUTPUTS)  # one more output, which raises WARN: how like a run-up to a failure this is
_LARGEST_FILE = 200e6  # bytes
_REMEDY = 'Set the parameter model to a file made by navrisk train, or leave it empty.'


@dataclass(frozen=True)
class Metadata:
    """What a model file says of itself."""

    warn_threshold: float  # of SCORE
    error_threshold: float  # of IMMINENCE
    costs: dict[str, float]
    familiar: dict[str, list[float]]  # for some features: [median, low limit, high limit]
    training: dict[str, Any]
    features: list[str] = field(default_factory=lambda: list(NAMES))
    format_version: int = FORMAT_VERSION

    def to_json(self) -> str:
        """As it is stored."""
        return json.dumps(asdict(self))


def shipped_model() -> Path:
    """The model that comes with the package."""
    return Path(str(resources.files('navrisk_monitor.models') / 'navrisk.onnx'))


class Model:
    """A model file, ready to run on one thread."""

    def __init__(self, path: str | Path = '') -> None:
        self.path = Path(path).expanduser() if path else shipped_model()
        self.content = _read(self.path)
        self._session = _open(self.path, self.content)
        self.metadata = _metadata(self.path, self._session)
        self.columns = [NAMES.index(name) for name in self.metadata.features]
        try:
            self._named = itemgetter(*self.metadata.features)
            trial = np.array(self.outputs([dict.fromkeys(NAMES, 0.0)] * 2))
        except Exception:  # onnxruntime's errors share no base class
            trial = np.zeros(0)
        if trial.shape != (2, SCORE + 1) or not np.isfinite(trial).all():
            raise ModelError(f'{self.path} does not run on our features. Remake it: navrisk train')

    def __getstate__(self) -> dict[str, Any]:
        """A model travels to a worker whole, as that may not see the file."""
        return {**vars(self), '_session': None}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        self._session = _open(self.path, self.content)

    def outputs(self, moments: Sequence[Features]) -> list[list[float]]:
        """OUTPUTS and SCORE for each moment."""
        if not moments:
            return []
        values = chain.from_iterable(map(self._named, moments))
        rows = np.fromiter(values, np.float32, len(moments) * len(self.columns))
        outputs: list[list[float]] = self.run(rows.reshape(len(moments), -1)).tolist()
        return outputs

    def probabilities(self, rows: Array) -> Array:
        """As `run`, for rows that hold every feature."""
        return self.run(np.ascontiguousarray(rows[:, self.columns]))

    def run(self, features: Array) -> Array:
        """One row of OUTPUTS and SCORE for each row of the features that the model names."""
        outputs: Array = self._session.run([OUTPUT], {INPUT: features})[0]
        return outputs

    def uncertainty(self, features: Features) -> float:
        """0 for typical input, 0.5 at the edge of the training data, and towards 1 beyond it."""
        worst = 0.0
        for name, (middle, low, high) in self.metadata.familiar.items():
            offset = features[name] - middle
            worst = max(worst, offset / ((high if offset > 0 else low) - middle))
        return worst**2 / (1 + worst**2)


def _read(path: Path) -> bytes:
    if not path.is_file():
        raise ModelError(f'There is no model file {path}. {_REMEDY}')
    if path.stat().st_size > _LARGEST_FILE:
        raise ModelError(f'{path} is over {_LARGEST_FILE / 1e6:.0f} MB, the limit. {_REMEDY}')
    return path.read_bytes()


def _open(path: Path, content: bytes) -> onnxruntime.InferenceSession:
    options = onnxruntime.SessionOptions()
    # With one thread there is no pool, which would spin while idle.
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    options.log_severity_level = 4
    try:
        return onnxruntime.InferenceSession(content, options, ['CPUExecutionProvider'])
    except Exception:  # onnxruntime's errors share no base class
        raise ModelError(f'{path} is not a readable ONNX model. {_REMEDY}') from None


def _metadata(path: Path, session: onnxruntime.InferenceSession) -> Metadata:
    try:
        stored = json.loads(session.get_modelmeta().custom_metadata_map[METADATA_KEY])
        if stored['format_version'] != FORMAT_VERSION:
            raise ModelError(
                f'{path} has model format {stored["format_version"]}, and this release reads '
                f'format {FORMAT_VERSION}. Upgrade navrisk_monitor, or remake it: navrisk train'
            )
        metadata = Metadata(**stored)
        unknown = [name for name in metadata.features if name not in NAMES]
        sound = (
            0 < metadata.warn_threshold < 1
            and 0 < metadata.error_threshold < 1
            and all(kind in metadata.costs for kind in KINDS)
            and all(k in NAMES and v[1] < v[0] < v[2] for k, v in metadata.familiar.items())
        )
    except (KeyError, IndexError, TypeError, ValueError, AttributeError):
        raise ModelError(f'{path} is not a navrisk model. Make one with: navrisk train') from None
    if unknown:
        raise ModelError(
            f'{path} was made for other features, such as {unknown[0]!r}. '
            'Upgrade navrisk_monitor, or remake it: navrisk train'
        )
    if not sound:
        raise ModelError(f'{path} has damaged metadata. Remake it: navrisk train')
    return metadata
