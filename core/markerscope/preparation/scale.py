"""Tell counts, linear intensities, log values and Ct values apart."""

from typing import Literal

import numpy as np

from markerscope.records import Flags, Floats, Ints, Record

Scale = Literal["counts", "linear", "signed", "log", "ct"]

SCALE_LABELS: dict[Scale, str] = {
    "counts": "Read counts",
    "linear": "Linear values (intensities, TPM, FPKM)",
    "signed": "Linear intensities with negative values",
    "log": "Log values",
    "ct": "qPCR cycles (Ct or Cq), where lower means more",
}
LAST_CYCLE = 40
_MOST_QPCR_GENES = 1000
_HIGHEST_USUAL_LOG = 25
_CELLS_JUDGED = 200_000


class ScaleGuess(Record):
    scale: Scale
    evidence: str
    may_be_ct: bool = False  # log values that Ct values would fit as well


def detect_scale(values: Floats, samples: Flags | None = None) -> ScaleGuess:
    """Judge a samples x genes matrix, or some of its samples, whatever their order."""
    rows = np.ones(len(values), dtype=bool) if samples is None or not samples.any() else samples
    judged = judged_cells(values, np.flatnonzero(rows))
    low, top = (float(f.reduce(f.reduce(values, axis=1)[rows])) for f in (np.fmin, np.fmax))
    span = f"Values run from {_rounded(low)} to {_rounded(top)}"
    if not (judged > 0).any():
        return ScaleGuess(scale="log", evidence=f"{span}.")
    scale, reason = _judge_signed(judged) if low < 0 else _judge_unsigned(judged, low, top)
    if scale == "log" and values.shape[1] <= _MOST_QPCR_GENES and _in_range_of_ct(judged, top):
        if (fading := _fading_end(judged, top)) > 0:
            reason = "The highest are the ones that go undetected, as in qPCR."
            return ScaleGuess(scale="ct", evidence=f"{span}. {reason}")
        return ScaleGuess(scale="log", evidence=f"{span}. {reason}", may_be_ct=fading == 0)
    return ScaleGuess(scale=scale, evidence=f"{span}. {reason}")


def judged_cells(values: Floats, rows: Ints) -> Floats:
    """Evenly spaced genes of those samples: enough to tell what kind of values they are."""
    genes = values.shape[1]
    judged = values[:, :: max(1, min(len(rows) * genes // _CELLS_JUDGED, genes // 300))][rows]
    judged[np.isinf(judged)] = np.nan
    return judged


def _in_range_of_ct(values: Floats, top: float) -> bool:
    low, median = np.quantile(values[values > 0], [0.001, 0.5])
    return bool(low > 3 and 19 < median < 38 and 27 < top <= 50)


def _fading_end(values: Floats, top: float) -> int:
    """1 if the highest genes go undetected, as with Ct, -1 if the lowest do, and 0 if unclear."""
    lost = ~(values > 0)
    if top in (35, 40, 45, 50) and (values % 1 > 0).any() and (values == top).sum() > 2:
        return 1
    seen = ~lost.all(axis=0)
    levels = np.nanmean(np.where(lost, np.nan, values)[:, seen], axis=0)
    affected = lost[:, seen].any(axis=0)
    upper = levels > np.median(levels)
    excess = int((affected & upper).sum() - (affected & ~upper).sum())
    return int(np.sign(excess)) if abs(excess) > 2.5 * np.sqrt(affected.sum()) else 0


def base_of_logged_counts(known: Floats) -> float | None:
    """The base, if the values are log(count + 1). The lowest counts show through any rounding."""
    if _is_whole(known).all() or (known.min() > 2 and (known == known.min()).mean() > 0.02):
        return None
    for base in (2.0, np.e, 10.0):
        logs = known[known > np.log(2.5) / np.log(base)]
        if len(logs) < 100:
            continue
        counts = base ** logs[logs <= max(np.log(9.5) / np.log(base), np.quantile(logs, 0.05))] - 1
        whole = np.round(counts[np.abs(counts - np.round(counts)) < 0.03])
        _, repeats = np.unique(whole, return_counts=True)
        if counts.max() < 1e5 and len(repeats) > 3 and len(whole) > 0.2 * len(counts) + 10:
            return float(base)
    return None


def _judge_signed(values: Floats) -> tuple[Scale, str]:
    known = values[~np.isnan(values)]
    low, median, high = _quantiles(known, [0.01, 0.5, 0.99])
    if high < 100 or high - median < 2.5 * (median - low):
        return "log", "Some are negative and they lack the long upper tail of intensities."
    if low > -5:
        return "linear", "They have a long upper tail, and few are far below zero."
    return "signed", (
        f"They have a long upper tail and {(known < 0).mean():.0%} are negative, "
        "as on arrays whose background was subtracted."
    )


def _judge_unsigned(values: Floats, low: float, top: float) -> tuple[Scale, str]:
    positive = values[values > 0]
    if positive.min() > 1000 and top > 100 * positive.min():
        return "linear", "Even the lowest are in the thousands, as intensities of proteins are."
    if _mostly_whole(positive):
        if low >= 10 and (positive == low).mean() > 0.02 and top > 100:
            return "linear", "Many sit on the lowest value, as intensities cut at a floor do."
        if top > 100 or (top > 4 and _dispersion(values) > 0.7):
            return "counts", "Many are whole numbers, and they vary as much as read counts do."
        if _is_whole(positive).mean() > 0.6:
            return "log", "They are whole numbers, but vary less than read counts do."
    median, high = _quantiles(positive, [0.5, 0.99])
    if top > _HIGHEST_USUAL_LOG and high > (2 if top > 100 else 4) * median:
        return "linear", f"The top 1% are over {high / median:,.0f} times the typical value."
    return "log", "They lack the long upper tail of linear values."


def _mostly_whole(positive: Floats) -> bool:
    """Estimated counts (Salmon, RSEM) are whole only where no read is shared between genes.

    That is still far more often than rounding, a floor or a ceiling makes values whole.
    """
    share = _is_whole(positive).mean()
    if not 0.02 < share <= 0.6:
        return bool(share > 0.6)
    inner = positive[(positive > positive.min()) & (positive < min(positive.max(), 1000))]
    fractions = inner - np.floor(inner)
    whole, by_rounding = (np.count_nonzero(np.abs(fractions - end) < 1e-9) for end in (0, 0.3))
    varied = len(np.unique(inner[fractions == 0])) > 5
    return bool(
        varied and inner.max() > 30 and whole > max(0.1 * len(inner), 2.0 * int(by_rounding) + 10)
    )


def _is_whole(values: Floats) -> Flags:
    return np.asarray(values == np.rint(values))


def _quantiles(values: Floats, shares: list[float]) -> Floats:
    """NumPy sorts with SIMD, and takes longer to find several quantiles without sorting."""
    return np.asarray(np.quantile(np.sort(values), shares, overwrite_input=True))


def _dispersion(values: Floats) -> float:
    """The typical gene's variance over its mean: at least 1 for counts, less for rounded logs."""
    seen = values[:, (values > 0).any(axis=0)]
    return float(np.median(np.nanvar(seen, axis=0) / np.nanmean(seen, axis=0)))


def _rounded(value: float) -> str:
    return f"{value:,.0f}" if 100 <= abs(value) < 1e12 else f"{value:.3g}"
