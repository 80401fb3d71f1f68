"""`ridelens name`."""

from ridelens.analytics import catalog
from ridelens.analytics.model.analysis import RiderAnalysis
from ridelens.analytics.model.names import Names, Subjects
from ridelens.cli.terminal import printable
from ridelens.data import words
from ridelens.data.errors import InputError
from ridelens.data.store.dataset import Dataset
from ridelens.data.store.workspace import Workspace

FOUND_BY = {"areas": "areas", "segments": "segments", "clusters": "profiles"}
KINDS = ("fare_types", "lines", *FOUND_BY)


def name_subjects(name: str, kind: str, names: dict[str, str], settings: dict[str, str]) -> None:
    """Store the names, by each subject's id or number. Then list all subjects of the kind."""
    dataset = Workspace.default().open(name)
    subjects = _subjects(dataset, kind, settings)
    keys = {str(key): key for key in subjects.shown}
    if absent := [key for key in names if key not in keys]:
        raise InputError(
            f"{absent[0]} is not among the {kind}. They are {words.listing(keys, 12)}."
        )
    if names:
        dataset = subjects.rename(dataset, {keys[key]: text for key, text in names.items()})
    for key, shown in _subjects(dataset, kind, settings).shown.items():
        print(printable(f"{key}: {shown}"))


def _subjects(dataset: Dataset, kind: str, settings: dict[str, str]) -> Subjects:
    if kind not in KINDS:
        raise InputError(f"ridelens cannot name {kind}. Choose from: {', '.join(KINDS)}.")
    if kind not in FOUND_BY:
        return getattr(Names.of(dataset), kind)
    analysis = catalog.find(FOUND_BY[kind])
    result = analysis.of(dataset, analysis.settings_class().with_text(settings))
    assert isinstance(result, RiderAnalysis) and result.subjects
    return result.subjects
