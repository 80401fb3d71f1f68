"""What a repair does with the damaged files that cannot be made again, and how it tells of that."""

import shutil

from ridelens.data import words
from ridelens.data.store import soundness
from ridelens.data.store.damage import document_title
from ridelens.data.store.dataset import Dataset
from ridelens.data.store.manifest import Load, without

REMAINS = "damaged"
"""The folder, in a dataset's own, for what is left of damaged documents."""


def without_damaged_sources(dataset: Dataset) -> tuple[Load, ...]:
    """The dataset's loads with only their sound sources. A load that has none is left out."""
    loads = dataset.manifest.loads
    every = (source for load in loads for source in load.sources)
    damaged = soundness.damaged_sources(dataset.folder, every, thorough=True)
    return without(loads, {source.id for source in damaged})


def set_damaged_documents_aside(dataset: Dataset) -> dict[str, str]:
    """Copy what is left of damaged documents to REMAINS, and return the entries of the others."""
    folder, manifest, sound = dataset.folder, dataset.manifest, {}
    for name, folder_id in manifest.documents.items():
        path = soundness.document_path(folder, manifest, name)
        if soundness.sound_document(folder, manifest, name) is not None:
            sound[name] = folder_id
        elif path.is_file():
            (folder / REMAINS).mkdir(mode=0o700, exist_ok=True)
            shutil.copy(path, folder / REMAINS / f"{name}-{folder_id}")
    return sound


def outcome(before: Dataset, after: Dataset) -> str:
    """What a repair did, in sentences."""
    sentences = [f"Checked {after.name} and built it again: {after.summary}."]
    kept = after.manifest.folder_ids
    if files := [source.name for source in before.manifest.sources if source.id not in kept]:
        sentences.append(f"Damaged files taken out: {words.listing(files, len(files))}.")
    if documents := sorted(before.manifest.documents.keys() - after.manifest.documents.keys()):
        titles = words.listing(map(document_title, documents), len(documents))
        sentences.append(f"Damaged, and no longer in use: {titles}.")
        if (after.folder / REMAINS).exists():
            sentences.append(f"What was left is in {after.folder / REMAINS}.")
    return " ".join(sentences)
