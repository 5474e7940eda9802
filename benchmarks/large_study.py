"""A study of any size, for timing pages: the bundled one's rows, repeated under new clip names."""

from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

import earmark
from earmark.study.folder import StudyFolder, read_table


def write_large_study(path: Path, clips: int) -> None:
    source, folder = earmark.load_study("drums"), StudyFolder(path)
    table, names = read_table(source.folder.details), dict[str, str]()
    folder.parts.mkdir(parents=True)
    for copy in range(clips // len(source.clips)):
        suffix = f"-{copy}" if copy else ""
        renamed = pc.binary_join_element_wise(table["clip"], pa.scalar(suffix), "")
        pq.write_table(table.set_column(0, "clip", renamed), folder.parts / f"{copy}.parquet")
        names |= {name + suffix: digest for name, digest in source.manifest.clips.items()}
    folder.gather(source.manifest.plan)
    folder.write_manifest(source.manifest.model_copy(update={"clips": names}))
