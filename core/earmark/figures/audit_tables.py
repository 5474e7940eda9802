"""An audit's two pictures as tables of cells, which the page's charts and the printed figures both draw."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from earmark.auditing.changes import BANDS, band_text
from earmark.auditing.report import FALSE_ALARM, FOUND, MISSED, Audit

MOST_CLASSES = 30


@dataclass(frozen=True)
class Cells:
    values: pd.DataFrame  # classes × columns; NaN for no cell
    strengths: pd.DataFrame  # from -1 (a fall, or an error) to 1, for the colour
    texts: pd.DataFrame
    details: pd.DataFrame  # a sentence for each cell
    across: str  # the title of the columns

    def chosen(self, wanted: tuple[int, int] | None) -> tuple[int, int]:
        """That row and column, if it has a cell; or else the worst error or the clearest fall."""
        filled = [(row, column) for row, column in np.argwhere(self.values.notna().to_numpy()).tolist()]
        if wanted in filled:
            return wanted
        return min(filled, key=lambda place: (self.strengths.iat[place], self.values.iat[place]))


def shown_classes(audit: Audit, names: pd.Index) -> list[str]:
    """In their order; of very many, the least accurate."""
    worst = set(audit.accuracy["accuracy"].reindex(names).sort_values(kind="stable").index[:MOST_CLASSES])
    return [name for name in names if name in worst]


def classes_remark(names: pd.Index) -> str:
    return f"Of {len(names)} classes, the {MOST_CLASSES} least accurate are drawn." * (len(names) > MOST_CLASSES)


def answer_cells(audit: Audit) -> Cells:
    rows = shown_classes(audit, audit.accuracy.index)
    if audit.file.picks_one_class:
        counts = audit.confusion.loc[rows]
        counts = counts[[name for name in counts if name in rows or counts[name].any()]]
        signs = np.where(np.array(rows)[:, None] == np.array(counts.columns), 1, -1)
    else:
        counts, signs = audit.accuracy.loc[rows, [FOUND, MISSED, FALSE_ALARM]], np.array([1, -1, -1])
    strengths = np.sqrt(counts.div(audit.accuracy["clips"][rows], axis=0).clip(upper=1)) * signs
    across = "The model says" if audit.file.picks_one_class else ""
    return Cells(counts.where(counts > 0), strengths, counts.astype(str), counts.astype(str) + " clips", across)


def effect_cells(audit: Audit) -> Cells:
    """A mean whose interval holds 0 stays pale, and is written in brackets."""
    rows = shown_classes(audit, audit.effects.index.unique("class"))
    titles = [change.title for change in audit.file.changes]
    mean, low, high = (audit.effects[figure].unstack().loc[rows, titles] for figure in ("mean", "low", "high"))
    is_clear, scale = (low > 0) | (high < 0), np.nanquantile(mean.abs(), 0.9) or 1
    texts = mean.map(lambda value: f"{value:z.0f}" if abs(value) >= 9.95 else f"{value:z.1f}")
    intervals = " (95 % interval " + low.map("{:z.2f}".format) + " to " + high.map("{:z.2f}".format) + ")"
    details = mean.map("{:z.2f} log-odds".format) + intervals.where(low.notna(), "")
    strengths = (mean / scale).clip(-1, 1).where(is_clear, 0)
    return Cells(
        mean, strengths, texts.where(is_clear, "(" + texts + ")"), details, "Mean change of the class's log-odds"
    )


def frequency_profiles(audit: Audit) -> dict[str, pd.DataFrame]:
    """For each class, by band: the `mean` loss of log-odds without it, and its interval `low` to `high`."""
    bands = [band_text(*change.values) for change in audit.file.changes[:BANDS]]
    return {
        name: -audit.effects.loc[name][["mean", "high", "low"]][:BANDS]
        .set_axis(["mean", "low", "high"], axis=1)
        .set_axis(bands)
        for name in shown_classes(audit, audit.effects.index.unique("class"))
    }
