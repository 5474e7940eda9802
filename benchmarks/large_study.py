"""A study of any size, for timing pages: the bundled one's rows, repeated under new clip names."""

from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

import earmark
from earmark.study.folder import StudyFolder
from earmark.study.tables import read_table


def write_large_study(path: Path, clips: int) -> None:
    source, folder, names = earmark.load_study("drums"), StudyFolder(path), dict[str, str]()
    tables = {folder.parts: read_table(source.folder.details), folder.control_parts: read_table(source.folder.controls)}
    folder.control_parts.mkdir(parents=True)
    for copy in range(clips // len(source.clips)):
        suffix = f"-{copy}" if copy else ""
        for parts, table in tables.items():
            renamed = pc.binary_join_element_wise(table["clip"], pa.scalar(suffix), "")
            pq.write_table(table.set_column(0, "clip", renamed), parts / f"{copy}.parquet")
        names |= {name + suffix: digest for name, digest in source.manifest.clips.items()}
    folder.finish(source.manifest.model_copy(update={"clips": names}))
