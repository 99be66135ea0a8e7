"""AnnData, in memory or in its h5ad file."""

import warnings
from pathlib import Path
from typing import Any

from hdlss.audience import option
from hdlss.errors import InputError, listed
from hdlss.io import size_limits, vocabulary
from hdlss.io.formats import arrays, biom
from hdlss.io.formats.arrays import texts
from hdlss.io.formats.extras import import_extra, parsed_as
from hdlss.io.options import Options
from hdlss.io.unfinished_dataset import Axis, Draft


def read(path: Path, options: Options) -> Draft:
    """Read an HDF5 file, which may also be a BIOM table."""
    anndata, h5py = import_extra("anndata", "hdf5"), import_extra("h5py", "hdf5")
    with parsed_as("AnnData"), warnings.catch_warnings():
        warnings.simplefilter("ignore")  # about old layouts and repeated names, both handled
        with h5py.File(path) as file:
            if "observation" in file:
                return biom.read(path, options)
            if "obs" not in file:
                raise InputError(
                    "This HDF5 file is neither AnnData nor BIOM. Export its table as CSV or, from "
                    "10x's format or loom, convert it to h5ad with scanpy."
                )
            if (X := file.get("X")) is not None:
                shape = X.attrs.get("shape", X.attrs.get("h5sparse_shape", getattr(X, "shape", ())))
                size_limits.check_cells(*map(int, shape))
        data = anndata.read_h5ad(path)
    return read_anndata(data, options)


def read_anndata(data: Any, options: Options) -> Draft:
    """Read ``X`` or a layer, with ``obs`` as the annotations."""
    layers = [name for name in data.layers if name]
    if options.quantity not in layers and (options.quantity or data.X is None):
        raise InputError(
            f"Choose the values with {option('quantity')} among the layers: {listed(layers)}."
        )
    X = data.layers[options.quantity] if options.quantity else data.X
    samples = Axis.of("sample", data.n_obs, data.obs_names)
    samples.annotations = {str(title): texts(column) for title, column in data.obs.items()}
    features = Axis.of("feature", data.n_vars, data.var_names)
    if title := vocabulary.readable_title(map(str, data.var.columns)):
        features.annotations[title] = texts(data.var[title])
    X = X.to_memory() if hasattr(X, "to_memory") else X
    notes = (
        ["Read X; the values under .raw were not used."]
        if data.raw is not None and not options.quantity
        else []
    )
    return Draft("AnnData", arrays.as_floats(X, options), samples, features, notes=notes)
