"""Training runs on the server, so that it goes on whatever the browser does meanwhile."""

import logging
import threading
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from html import escape
from pathlib import Path

import streamlit as st

from ridelens.analytics.walking import training
from ridelens.analytics.walking.analysis import Walking
from ridelens.analytics.walking.model import Model
from ridelens.data.errors import RidelensError
from ridelens.data.store.workspace import Workspace
from ridelens.ui import access, blocks, state, undo


@dataclass
class _Training:
    done: float = 0
    doing: str = "Starting"
    is_over: bool = False
    failure: str = ""
    replaced: Model | None = None


_trainings: dict[Path, _Training] = {}


def is_running(result: Walking) -> bool:
    return result.dataset.folder in _trainings


def start(workspace: Workspace, result: Walking) -> None:
    name, job = result.dataset.name, _Training()
    train = partial(training.train, result.routed, dataset=name, cell_m=result.settings.cell_m)
    if _trainings.setdefault(result.dataset.folder, job) is job:
        state.put("decided_by", None)
        threading.Thread(target=_run, args=(job, train, workspace, name), daemon=True).start()


def _run(job: _Training, train: Callable[..., Model], workspace: Workspace, name: str) -> None:
    def tell(done: float, doing: str) -> None:
        job.done, job.doing = done, doing

    try:
        model = train(progress=tell)
        job.replaced = Model.of(workspace.open(name))
        model.save(workspace, name)
    except RidelensError as error:
        job.failure = str(error)
    except Exception:
        logging.getLogger(__name__).exception("Training on %s failed", name)
        job.failure = "Training failed in ridelens itself. The stored model is unchanged."
    job.is_over = True


@access.editors_only
def status(workspace: Workspace, result: Walking) -> None:
    """The progress of this dataset's training, and once it is over, its outcome."""
    name, folder = result.dataset.name, result.dataset.folder
    if not (job := _trainings.get(folder)):
        return
    if not job.is_over:
        _progress(job)
        return
    _trainings.pop(folder, None)
    if job.failure:
        blocks.notice(job.failure, "error")
        return
    if job.replaced:
        restore = partial(job.replaced.save, workspace, name)
        undo.remember((name, "model"), "The model was replaced.", restore)
    st.rerun()


@st.fragment(run_every=0.5)
def _progress(job: _Training) -> None:
    if job.is_over:
        st.rerun()
    bar = f'<progress value="{job.done:.3f}"></progress>'
    st.html(f'<div class="working" role="status">Training. {escape(job.doing)}…{bar}</div>')
