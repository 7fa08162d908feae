"""The analyses of a study, each registered once.

Pages, links, the report, the workbook, the script and the run file all follow `ANALYSES`.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, Protocol

from markerscope.categories import file as category_file
from markerscope.categories.analysis import CategoryAnalysis, analyse_categories
from markerscope.categories.comparison import file as category_comparison_file
from markerscope.categories.comparison.analysis import CategoryComparison, compare_categories
from markerscope.categories.settings import CategorySettings
from markerscope.genes import file as gene_file
from markerscope.genes.analysis import analyse_genes
from markerscope.genes.result import GeneResult
from markerscope.genes.settings import GeneSettings
from markerscope.markers import file as marker_file
from markerscope.markers.analysis import analyse_markers
from markerscope.markers.comparison import file as grid_file
from markerscope.markers.comparison.analysis import GridResult, GridSettings, compare_markers
from markerscope.markers.result import MarkerResult
from markerscope.markers.settings import MarkerSettings
from markerscope.presentation.categories import report as category_report
from markerscope.presentation.category_comparison import report as category_comparison_report
from markerscope.presentation.genes import report as gene_report
from markerscope.presentation.marker_comparison import report as grid_report
from markerscope.presentation.markers import report as marker_report
from markerscope.presentation.sections import Section
from markerscope.records import Record, Settings
from markerscope.schemas import Migration, Schema


class Presentation(Protocol):
    """A `report` module under `presentation`."""

    def outcome(self, result: Any, /) -> str:
        """A few words that tell one result from another."""

    def section(self, result: Any, others: Mapping[str, Any], /) -> Section:
        """`others` has the run's results, by the names of their analyses."""


class SavedForm(Protocol):
    """A `file` module beside the analysis."""

    @property
    def Saved(self) -> type[Schema]: ...

    MIGRATIONS: dict[int, Migration]  # By the version of the run file that each leads from.


@dataclass(frozen=True)
class Analysis[Choices: Settings, Result: Record]:
    name: str  # Its attribute on a `Run`, its key in a run file, and its prefix in a link.
    label: str
    settings: type[Choices]
    result: type[Result]
    run: Callable[..., Result]  # (study, settings, *, progress, **further inputs)
    presentation: Presentation
    saved: SavedForm


GENES = Analysis("genes", "Genes", GeneSettings, GeneResult, analyse_genes, gene_report, gene_file)
MARKERS = Analysis(
    "markers", "Markers", MarkerSettings, MarkerResult, analyse_markers, marker_report, marker_file
)
CATEGORIES = Analysis(
    "categories",
    "Categories",
    CategorySettings,
    CategoryAnalysis,
    analyse_categories,
    category_report,
    category_file,
)
GRID = Analysis(
    "grid", "Marker methods", GridSettings, GridResult, compare_markers, grid_report, grid_file
)
CATEGORY_COMPARISON = Analysis(
    "category_comparison",
    "Category methods",
    CategorySettings,
    CategoryComparison,
    compare_categories,
    category_comparison_report,
    category_comparison_file,
)
ANALYSES: tuple[Analysis[Any, Any], ...] = (GENES, MARKERS, CATEGORIES, GRID, CATEGORY_COMPARISON)
