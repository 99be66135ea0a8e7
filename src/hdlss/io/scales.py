"""Bring files to one scale and one axis, where each sample can be converted alone."""

from collections.abc import Mapping, Sequence

import numpy as np

from hdlss.audience import option
from hdlss.data.changes import DataChange
from hdlss.errors import InputError, listed
from hdlss.io.options import Options
from hdlss.io.unfinished_dataset import Axis, Draft
from hdlss.model.guards import LARGEST_LOG
from hdlss.numerics.arrays import Floats

_BASES = {"log2": 2.0, "ln": np.e, "log10": 10.0}


class _Scale:
    """What a file's values look like."""

    def __init__(self, X: Floats) -> None:
        rows = X[:: max(1, len(X) // 20)]
        known = rows[np.isfinite(rows) & (rows != 0)]
        known = known if len(known) else np.ones(1)
        self.middle, self.top = np.quantile(np.abs(known), [0.5, 0.99])
        self.is_signed = np.mean(known < 0) > 0.25
        self.is_positive = not (X < 0).any()
        totals = np.nansum(rows, axis=1)
        #: 1 or 100 for shares, which may have lost a few rare parts.
        self.total = next(
            (total for total in (1, 100) if np.allclose(totals, 0.96 * total, 0, 0.045 * total)), 0
        ) * bool(self.is_positive and self.top > 3 * self.middle)
        self.is_whole = bool((known == np.rint(known)).all())
        self.is_log = known.max() <= LARGEST_LOG and not self.total and not self.is_whole
        self.is_raw = self.top > max(2 * LARGEST_LOG, 3 * self.middle) and not self.is_signed


def put_on_one_scale(tables: dict[str, Floats], notes: list[str]) -> bool:
    """Convert amounts beside shares, or raw values beside logs; tell whether any were."""
    scales = {name: _Scale(X) for name, X in tables.items() if len(X) > 1 and X.size}
    shares = [name for name, scale in scales.items() if scale.total]
    logs = [name for name, scale in scales.items() if scale.is_log]
    changed: list[str] = []
    if shares:
        total = scales[shares[0]].total
        changed = [name for name, scale in scales.items() if scale.total != total]
        # Values as small as logs may be shares that lost many parts, if they are as skewed.
        if odd := [
            name
            for name in changed
            if not scales[name].is_positive
            or (scales[name].is_log and scales[name].top < 3 * scales[name].middle)
        ]:
            raise InputError(
                f"{listed(shares)} holds shares of a total, but {listed(odd)} seems to hold logs. "
                "Give all files on one scale."
            )
        for name in changed:
            sums = np.nansum(tables[name], axis=1, keepdims=True)
            tables[name] = tables[name] * (total / np.where(sums > 0, sums, 1))
        done = f"Scaled each sample of {listed(changed)} to a total of {total}, as in"
    elif logs and (changed := [name for name, scale in scales.items() if scale.is_raw]):
        theirs, ours = scales[logs[0]], np.log1p(scales[changed[0]].top)
        gaps = {log: abs(ours / np.log(base) - theirs.top) for log, base in _BASES.items()}
        log = "log2" if theirs.is_signed else min(gaps, key=gaps.__getitem__)
        for name in changed:
            tables[name] = np.log1p(np.maximum(tables[name], 0)) / np.log(_BASES[log])
        done = f"Took {log}(1 + x) of {listed(changed)}, to match what seem to be logs in"
    if changed:
        notes.append(DataChange(f"{done} {(shares or logs)[0]!r}."))
        scales |= {name: _Scale(tables[name]) for name in changed}
    tops = sorted(scales, key=lambda name: scales[name].top)
    signs = {scale.is_signed for scale in scales.values()}
    if tops and (len(signs) > 1 or scales[tops[-1]].top > 10 * scales[tops[0]].top):
        low, high = (f"{scales[name].top:.3g} in {name!r}" for name in (tops[0], tops[-1]))
        notes.append(
            DataChange(
                f"The files remain on different scales: values reach {low} and {high}"
                f"{', and only some are centred' * (len(signs) > 1)}. Allow for that with "
                f"{option('site', 'file')}."
            )
        )
    return bool(changed)


def put_on_one_axis(
    drafts: Mapping[str, Draft], tables: dict[str, Floats], options: Options, notes: list[str]
) -> None:
    """Interpolate spectra to a model's axis or the first file's, as far as all of them reach."""
    names = [draft.features.names for draft in drafts.values()]
    if options.kind == "series" or all(some == names[0] for some in names):
        return
    names.insert(0, list(options.expected.features) if options.expected else names[0])
    axes = [axis for some in names if (axis := _axis(some)) is not None]
    if len(axes) < len(names):
        return
    inside = (axes[0] >= max(map(np.min, axes))) & (axes[0] <= min(map(np.max, axes)))
    points = axes[0][inside]
    if 2 * len(points) < len(inside) or all(np.isin(points, axis).all() for axis in axes):
        return
    for (name, draft), axis in zip(drafts.items(), axes[1:], strict=True):
        order = np.argsort(axis)
        tables[name] = np.array(
            [np.interp(points, axis[order], row[order]) for row in tables[name]]
        )
        draft.features = Axis.of("feature", len(points), np.array(names[0])[inside].tolist())
    span = f"{len(points):,} points from {points[0]:g} to {points[-1]:g}"
    notes.append(DataChange(f"The files' axes differ, so they were interpolated to {span}."))


def _axis(names: Sequence[str]) -> Floats | None:
    """Return the points of a spectrum, which unlike peaks and numeric ids lie in even steps."""
    try:
        points = np.array(names, float)
    except ValueError:
        return None
    steps = np.diff(points) * np.sign(points[-1:] - points[:1])
    return points if len(steps) > 10 and 0 < steps.max() < 4 * steps.min() else None
