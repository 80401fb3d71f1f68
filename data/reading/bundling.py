"""Which files the paths that a user names stand for, and which of those are read together."""

from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path, PurePosixPath

from ridelens.data.errors import InputError
from ridelens.data.reading import gtfs, parquet

WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
JSON = (".json", ".geojson", ".jsonl", ".ndjson", ".geojsonl")
SUFFIXES = (".csv", ".tsv", ".txt", ".dat", ".gz", ".zip", ".parquet", *WORKBOOKS, *JSON)
FEED_FILES = {
    "locations.geojson",
    *(f"{stem}.txt" for stem in (*gtfs.FILES, gtfs.COUNTS, *gtfs.UNREAD.split())),
}


def bundles(paths: Sequence[Path]) -> list[tuple[Path, ...]]:
    """The files in these paths. Each stands alone, but for the files of a GTFS feed and the parts
    of a Parquet table."""
    files = list(dict.fromkeys(find_files(paths)))
    of_feeds = {path for path in files if path.name.lower() in FEED_FILES}
    beside = Counter(path.parent for path in of_feeds)
    # Files that were dropped on the page each lie in a folder of their own.
    loose = [path.name.lower() for path in of_feeds if beside[path.parent] == 1]
    is_loose_feed = "stops.txt" in loose and len(set(loose)) == len(loose)
    feeds = {path.parent for path in of_feeds if path.name.lower() == "stops.txt"}
    found: dict[object, list[Path]] = {}
    for path in files:
        key: object = parquet.table_folder(path) or path
        if path in of_feeds and beside[path.parent] == 1 and is_loose_feed:
            key = "loose feed"
        elif path in of_feeds and path.parent in feeds:
            key = "feed", path.parent
        found.setdefault(key, []).append(path)
    return list(map(tuple, found.values()))


def name(bundle: Sequence[Path]) -> str:
    """As messages call it."""
    first = bundle[0]
    if len(bundle) == 1:
        return first.name
    if table := parquet.table_folder(first):
        return table.name
    return first.parent.name if first.parent == bundle[1].parent else "GTFS feed"


def find_files(paths: Sequence[Path]) -> list[Path]:
    """The files named, and the data files that lie directly in the folders named."""
    files = []
    for path in paths:
        try:
            if path.is_dir():
                inside = sorted(p for p in path.iterdir() if is_data(p.name) and p.is_file())
                inside += _parts_below(path)
                if not inside:
                    raise InputError(f"The folder {path} holds no CSV, Excel, Parquet or zip file.")
                files += inside
            elif path.is_file():
                files.append(path)
            else:
                raise InputError(f"There is no file or folder {path}.")
        except OSError as error:
            raise InputError(f"{path} cannot be opened: {error.strerror}.") from error
    return files


def is_data(name: str) -> bool:
    file = PurePosixPath(name)
    hidden = file.name.startswith((".", "~$")) or "__MACOSX" in file.parts
    return file.suffix.lower() in SUFFIXES and not hidden and file.stem.lower() != "readme"


def _parts_below(folder: Path) -> Iterator[Path]:
    """The Parquet files in partition folders, however deep."""
    for inner in sorted(folder.glob("*=*")):
        if inner.is_dir() and parquet.PARTITION.fullmatch(inner.name):
            yield from sorted(part for part in inner.glob("*.parquet") if is_data(part.name))
            yield from _parts_below(inner)
