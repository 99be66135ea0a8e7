"""Save and load models: a zip of one JSON document and NumPy arrays, with no code in it."""

import json
import math
import warnings
import zipfile
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hdlss import __version__
from hdlss.data.inputs import Inputs
from hdlss.errors import InputError
from hdlss.io.model_codec import Decoder, Encoder
from hdlss.io.model_migration import from_format_1
from hdlss.io.output import PathLike, new_file
from hdlss.model.covariates import Covariates
from hdlss.model.decision import Decision
from hdlss.model.gaps import Plausible
from hdlss.model.guards import Guard
from hdlss.model.matching import Absence
from hdlss.model.model import Model
from hdlss.model.predictor import Predictor
from hdlss.model.samples import KINDS
from hdlss.model.shifts import Shift
from hdlss.model.table_checks import TableChecks
from hdlss.model.witnesses import Witnesses
from hdlss.procedure.from_estimator import as_model

FORMAT, FORMAT_VERSION = "hdlss model", 2
DOCUMENT = "model.json"
MAX_BYTES = 16 << 30
MAX_DOCUMENT_BYTES = 512 << 20
MAX_COLUMNS = 50_000_000
#: A file may unpack to this many times its size, or to SMALL_BYTES if that is more.
MAX_EXPANSION, SMALL_BYTES = 100, 32 << 20


def save(model: Any, path: PathLike, *, overwrite: bool = False) -> None:
    """Write a model to a file that `load` and ``hdlss predict`` read.

    Warns if the file holds training samples, as those of neighbour rules do.

    Parameters
    ----------
    model : Model, classifier or Pipeline
        A `Model`, a fitted classifier of hdlss with a named metric, or a scikit-learn Pipeline
        of hdlss transformers that ends in one.
    path : str or Path
    overwrite : bool
        Whether to replace an existing file.
    """
    model = as_model(model)
    with new_file(path, overwrite) as scratch:
        write_model(model, scratch)
    if model.holds_training_rows:
        warnings.warn(
            f"{path} holds training samples: share it only as you would share the data.",
            stacklevel=2,
        )


def write_model(model: Model, path: Path) -> None:
    """Write the file in place and silently, for a caller that guards the destination itself."""
    encoder = Encoder()
    document = {
        "format": FORMAT,
        "format_version": FORMAT_VERSION,
        "written_by": __version__,
        "holds_training_rows": model.holds_training_rows,
        "provenance": encoder.encode(model.provenance),
        "kind": model.kind,
        "classes": encoder.encode(model.classes_),
        "n_features": model.n_features,
        "preparation": encoder.encode(model.preparation),
        "steps": encoder.encode(model.predictor.steps),
        "max_missing": model.max_missing,
        "absence": encoder.encode(model.absence),
        "raw_guard": encoder.encode(model.raw_guard),
        "guard": encoder.encode(model.guard),
        "plausible": encoder.encode(model.plausible),
        "shifts": encoder.encode(model.shifts),
        "witnesses": encoder.encode(model.witnesses),
        "covariates": encoder.encode(model.covariates),
        "decision": encoder.encode(model.decision),
        "features": model.features,
    }
    if model.tables:
        document["tables"] = encoder.encode(model.tables)
    text = json.dumps(document, allow_nan=False).encode()
    _check_size(len(text), len(text) + sum(array.nbytes for array in encoder.arrays))
    # Members are stored as they are, and undated: floats hardly compress, and one model always
    # gives the same bytes.
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr(zipfile.ZipInfo(DOCUMENT), text)
        for number, array in enumerate(encoder.arrays):
            member = zipfile.ZipInfo(_array_name(number))
            with archive.open(member, "w", force_zip64=True) as stream:
                np.lib.format.write_array(stream, array, (1, 0), allow_pickle=False)


def load(path: PathLike) -> Model:
    """Read a model file. Nothing in it is run as code.

    Parameters
    ----------
    path : str or Path
        A file written by `save`, or the ``model.hdlss`` of an analysis.

    Raises
    ------
    InputError
        If the file is damaged, too large or from a newer version of hdlss.
    """
    if not Path(path).is_file():
        raise InputError(f"{path}: no such model file. An analysis writes it as DIR/model.hdlss.")
    with Path(path).open("rb") as file:
        try:
            with zipfile.ZipFile(file) as archive:
                model = _read(archive, Path(path).stat().st_size)
            _check_consistency(model)
        except InputError as error:
            raise InputError(f"{path}: {error}") from None
        except ImportError:
            raise
        except Exception as error:  # any part of a damaged file can be anything
            raise InputError(
                f"{path} is damaged or is not an hdlss model ({error}). "
                "Copy it again from its source, or train the model again."
            ) from error
    return model


def _read(archive: zipfile.ZipFile, file_size: int) -> Model:
    unpacked = sum(member.file_size for member in archive.infolist())
    _check_size(archive.getinfo(DOCUMENT).file_size, unpacked)
    if unpacked > max(SMALL_BYTES, MAX_EXPANSION * file_size):
        raise InputError(f"too large: its {file_size:,} bytes would unpack to {unpacked:,}.")
    with archive.open(DOCUMENT) as stream:
        document = json.loads(stream.read(archive.getinfo(DOCUMENT).file_size))
    version = document["format_version"]
    if document["format"] != FORMAT or not isinstance(version, int) or version < 1:
        raise ValueError("unknown format")
    if version > FORMAT_VERSION:
        raise InputError(
            f"written in format {version} by a newer hdlss ({document.get('written_by')}); "
            f"hdlss {__version__} reads up to format {FORMAT_VERSION}. Upgrade hdlss."
        )
    decode = Decoder(lambda number: _read_array(archive, number)).decode
    features = document["features"]
    model = Model(
        Predictor(decode(document["steps"]), decode(document["classes"])),
        kind=document["kind"],
        features=None if features is None else tuple(features),
        n_features=document["n_features"],
        preparation=decode(document["preparation"]),
        max_missing=document["max_missing"],
        absence=decode(document["absence"]),
        raw_guard=decode(document["raw_guard"]),
        guard=decode(document["guard"]),
        provenance=decode(document["provenance"]),
    )
    if version == 1:
        return from_format_1(model)
    return replace(
        model,
        plausible=decode(document["plausible"]),
        shifts=decode(document["shifts"]),
        witnesses=decode(document["witnesses"]),
        covariates=decode(document.get("covariates")),
        decision=decode(document.get("decision")),
        tables=decode(document.get("tables", [])),
    )


def _read_array(archive: zipfile.ZipFile, number: int) -> NDArray[Any]:
    member = archive.getinfo(_array_name(number))
    with archive.open(member) as stream:
        np.lib.format.read_magic(stream)
        shape, _, dtype = np.lib.format.read_array_header_1_0(stream)
        size = stream.tell() + math.prod(shape) * dtype.itemsize
        if dtype.kind not in "biufU" or not dtype.itemsize or size != member.file_size:
            raise ValueError(f"{member.filename} is not the array that it claims to be")
        stream.seek(0)
        return np.lib.format.read_array(stream, allow_pickle=False)


def _array_name(number: int) -> str:
    return f"arrays/{number:d}.npy"


def _check_size(document_bytes: int, all_bytes: int) -> None:
    if document_bytes > MAX_DOCUMENT_BYTES or all_bytes > MAX_BYTES:
        raise InputError(
            f"too large: a model file holds at most {MAX_BYTES >> 30} GiB, of which "
            f"{MAX_DOCUMENT_BYTES >> 20} MiB may be names and sequences."
        )


def _check_consistency(model: Model) -> None:
    """Check the parts against each other, then classify a made-up sample."""
    width, features, classes = model.n_features, model.features, model.classes_
    has_columns = model.kind in ("table", "distances")
    sound = {
        "kind": model.kind in KINDS,
        "width": isinstance(width, int) and 0 < width <= MAX_COLUMNS if has_columns else not width,
        "features": features is None
        or (len(set(features)) == len(features) == width and set(map(type, features)) == {str}),
        "classes": classes.ndim == 1 and len(set(classes.tolist())) == len(classes),
        "absence": model.absence is None
        or (isinstance(model.absence, Absence) and model.absence.prevalence.shape == (width,)),
        "guard": all(isinstance(one, Guard | None) for one in (model.raw_guard, model.guard)),
        "plausible": model.plausible is None
        or (
            isinstance(model.plausible, Plausible)
            and model.plausible.means.shape[1:] == model.plausible.spread.shape == (width,)
        ),
        "shifts": all(isinstance(one, Shift) for one in model.shifts),
        "witnesses": model.witnesses is None
        or (
            isinstance(model.witnesses, Witnesses) and model.witnesses.features[:width] == features
        ),
        "covariates": isinstance(model.covariates, Covariates | None),
        "decision": isinstance(model.decision, Decision | None),
        "tables": all(isinstance(one, TableChecks) for one in model.tables),
        "provenance": isinstance(model.provenance.get("settings", {}), dict),
    }
    if not all(sound.values()):
        raise ValueError(f"inconsistent {', '.join(part for part in sound if not sound[part])}")

    sample: Any = ["ACGT" * 8] if model.kind == "sequences" else [np.linspace(1, 2, width or 32)]
    try:
        with np.errstate(all="ignore"):
            if model.witnesses is not None:
                names = list(model.witnesses.features)
                wider = Inputs(np.linspace(1, 2, len(names))[None], [""], names)
                even = np.zeros((1, len(classes)))
                model.witnesses.shift_decides(wider, even, width or 0, model.predictor)
            known = model.covariates and {name: ["1"] for name in model.covariates.names}
            unnamed = replace(model, features=None, witnesses=None)
            trial = unnamed.classify(sample, covariates=known, force=True)
    except InputError:  # the made-up sample does not suit the metric, which is no fault
        return
    if trial.probabilities.shape != (1, len(classes)) or np.isnan(trial.probabilities).any():
        raise ValueError("its steps do not give one score per class")
