"""The one check of a matrix and its labels, as they are passed to a public function."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from markerscope import limits
from markerscope.errors import InputError, listed
from markerscope.records import Floats, Ints


@dataclass(frozen=True, eq=False)
class ExpressionMatrix:
    values: Floats  # samples x genes, NaN for missing; may share memory with the caller's X
    genes: tuple[str, ...]
    samples: tuple[str, ...]


def expression_matrix(X: Any) -> ExpressionMatrix:
    """Check samples x genes `X`, a DataFrame or an array."""
    frame = as_frame(X)
    genes = tuple(map(str, frame.columns.tolist()))
    refuse_repeats(pd.Index(genes, dtype=object), "X", "gene")
    return ExpressionMatrix(numeric_values(frame, "X"), genes, tuple(map(str, frame.index)))


def labelled_values(X: Any, y: Any) -> tuple[Floats, Ints]:
    """Samples x genes `X` and the codes of `y`, for work that needs no names."""
    frame = as_frame(X)
    return numeric_values(frame, "X"), class_codes(y, frame.index)[1]


def subject_codes(groups: Any, samples: pd.Index) -> Ints:
    """Each sample's subject, numbered in the order of their names. Without any, each is its own."""
    if groups is None:
        return np.arange(len(samples))
    return _encoded(_per_sample(groups, samples, "groups"))[1]


def covariate_table(covariates: Any, samples: pd.Index) -> pd.DataFrame:
    """A row per sample, from a table, a mapping of columns or one column."""
    if covariates is None:
        return pd.DataFrame(index=pd.RangeIndex(len(samples)))
    try:
        table = pd.DataFrame(covariates).rename(columns=str)
    except ValueError:
        table = pd.DataFrame()
    if len(table) != len(samples) or table.columns.has_duplicates:
        raise InputError(
            f"covariates must be a table with a row for each of the {len(samples):,} samples, "
            "and a column for each covariate."
        )
    return table.iloc[_order_by_name(table.index, samples, "covariates")].reset_index(drop=True)


def numeric_values(frame: pd.DataFrame, what: str) -> Floats:
    """The finite or missing numbers of a samples x genes table, uncopied where they are floats."""
    if frame.empty:
        raise InputError(
            f"{what} has {len(frame)} samples and {frame.shape[1]} genes: it is empty."
        )
    limits.CELLS.check(frame.size, what)
    cells = frame.to_numpy()
    if cells.dtype.kind not in "fiub":
        cells = frame.apply(_numeric_column, what=what).to_numpy()
    values: Floats = cells.astype(np.float64, copy=False)
    extremes = np.fmin.reduce(values, axis=None), np.fmax.reduce(values, axis=None)
    if np.isnan(extremes[0]):
        raise InputError(f"Every value of {what} is missing.")
    if np.isinf(extremes).any():
        sample, gene = np.argwhere(np.isinf(values))[0]
        raise InputError(
            f"{what} has an infinite value for gene '{frame.columns[gene]}' in sample "
            f"'{frame.index[sample]}'. If it is the log of zero, add 1 before taking logs."
        )
    return values


def check_classes(labels: pd.Series, what: str) -> None:
    """Refuse labels that do not divide the samples into classes."""
    distinct = labels.unique()
    if len(distinct) < 2:
        found = f"only one class, {listed(distinct)}" if len(distinct) else "no labels"
        raise InputError(f"{what} has {found}. At least two classes are needed.")
    if is_continuous(labels):
        raise InputError(
            f"{what} holds continuous measurements ({listed(distinct, 3)}), not classes. "
            "Choose another column, or cut it into groups such as low and high."
        )
    if len(distinct) == len(labels) > 2:
        raise InputError(
            f"{what} gives every sample a class of its own ({listed(distinct, 3)}). "
            "Use labels that the samples of a class share."
        )
    limits.CLASSES.check(len(distinct), what)


def is_continuous(labels: pd.Series) -> bool:
    """Whether labels are numbers with too few repeats to be codes for classes."""
    distinct = [str(label).replace(",", ".") for label in labels.unique()]
    numbers = pd.to_numeric(distinct, errors="coerce")
    if not np.isfinite(numbers).all() or len(numbers) <= 2:
        return False
    numbered_in_turn = (numbers % 1 == 0).all() and numbers.max() - numbers.min() < len(numbers)
    if numbered_in_turn and numbers.min() <= 1:
        return len(numbers) > len(labels) / 2
    return len(numbers) > min(10, len(labels) / 2)


def refuse_repeats(names: pd.Index, what: str, kind: str) -> None:
    if names.has_duplicates:
        raise InputError(
            f"{what} repeats the {kind} name {listed(names[names.duplicated()].unique())}. "
            f"Give each {kind} a name of its own."
        )


def as_frame(X: Any) -> pd.DataFrame:
    if isinstance(X, pd.DataFrame):
        return X
    if hasattr(X, "toarray"):
        limits.CELLS.check(X.shape[0] * X.shape[-1], "X")
        X = X.toarray()
    try:
        array = np.asarray(X)
    except ValueError:
        raise InputError("The rows of X differ in length. Pass a samples x genes table.") from None
    if array.ndim != 2:
        raise InputError(f"X has {array.ndim} dimensions. Pass a samples x genes table.")
    return pd.DataFrame(array, copy=False)


def _numeric_column(column: pd.Series, what: str) -> pd.Series:
    cells = column.astype(object).where(column.notna(), np.nan)
    try:
        return cells.astype(np.float64)
    except (TypeError, ValueError) as error:
        raise InputError(
            f"Column '{column.name}' of {what} is not numeric ({error}). "
            "Keep only expression values in it."
        ) from None


def class_codes(y: Any, samples: pd.Index) -> tuple[NDArray[Any], Ints]:
    labels = _per_sample(y, samples, "y")
    check_classes(labels, "y")
    return _encoded(labels)


def _per_sample(given: Any, samples: pd.Index, what: str) -> pd.Series:
    if isinstance(given, pd.DataFrame) and given.shape[1] == 1:
        given = given.iloc[:, 0]
    cells = np.asarray(given, dtype=object)
    if cells.shape not in ((len(samples),), (len(samples), 1)):
        raise InputError(
            f"X has {len(samples):,} samples (rows), but {what} has shape {cells.shape}. "
            "Give one value per sample, and transpose X if its genes are in rows."
        )
    cells = cells.ravel()
    if isinstance(given, pd.Series):
        cells = cells[_order_by_name(given.index, samples, what)]
    missing = pd.isna(cells) | [isinstance(cell, str) and not cell.strip() for cell in cells]
    if missing.any():
        raise InputError(
            f"{what} is missing for sample {listed(samples[missing])}. "
            "Fill it in, or leave those samples out."
        )
    return pd.Series(cells).infer_objects()


def _order_by_name(names: pd.Index, samples: pd.Index, what: str) -> Ints:
    """Where each sample is among `names`. Row numbers are not names."""
    positions = pd.RangeIndex(len(samples))
    unnamed = names.equals(positions) or samples.equals(positions)
    if unnamed or names.has_duplicates or samples.has_duplicates or not samples.isin(names).any():
        return np.arange(len(samples))
    order: Ints = names.get_indexer(samples)
    if (order < 0).any():
        raise InputError(
            f"The index of {what} lacks sample {listed(samples[order < 0])} of X. "
            "Use the same sample names in both."
        )
    return order


def _encoded(column: pd.Series) -> tuple[NDArray[Any], Ints]:
    try:
        distinct, codes = np.unique(column.to_numpy(), return_inverse=True)
    except TypeError:  # numbers mixed with text have no order
        distinct, codes = np.unique(column.astype(str).to_numpy(), return_inverse=True)
    return distinct, codes.astype(np.int64)
