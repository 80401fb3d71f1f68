"""How the three classifiers and their vote did on the walks that training never saw."""

from html import escape

import pandas as pd
import streamlit as st

from ridelens.analytics.walking.analysis import Walking
from ridelens.analytics.walking.model import VOTE, Model
from ridelens.data import words
from ridelens.data.store.workspace import Workspace
from ridelens.figures import theme
from ridelens.ui import blocks
from ridelens.ui.walking_page import editing

STYLE = f"""<style>
.matrices {{ display: grid; grid-template-columns: repeat(auto-fit, minmax(15rem, 1fr)); gap: 0.8rem; }}
.matrices table {{ border-spacing: 3px; border-collapse: separate; font-size: 0.9rem; }}
.matrices caption {{ caption-side: top; color: inherit; font-weight: 650; padding: 0; text-align: left; }}
.matrices th {{ font-weight: 400; opacity: 0.78; line-height: 1.1; }}
.matrices thead th {{ text-align: center; }}
.matrices td {{ text-align: center; font-size: 1.15rem; padding: 0.4rem; border-radius: 0.3rem;
  background: {theme.rgba(theme.RED, 0.18)}; }}
.matrices td.right {{ background: {theme.rgba(theme.BLUE, 0.18)}; }}
</style>"""


def classifier(workspace: Workspace, result: Walking) -> None:
    if model := result.model:
        if model.report.dataset != result.dataset.name:
            blocks.notice(
                f"These scores are from {model.report.dataset}. A model can do far worse in another "
                "hall: look at “Where the rules disagree” among the flagged walks.",
                "warning",
            )
        _scores(model)
    else:
        blocks.notice(
            "No model has been trained, so the rules decide. Training teaches a decision tree, a "
            "support vector machine and a neural network from F1 to F7. It is worth doing once you "
            "have corrected or loaded labels: from the rules alone it learns only to imitate them."
        )
    editing.train_model(workspace, result)
    if model:
        st.download_button(
            "Download the model", model.to_bytes, "walking-model.json", "application/json",
            icon=":material/download:", type="tertiary", on_click="ignore",
        )  # fmt: skip
    editing.adopt_model(workspace, result)


def _scores(model: Model) -> None:
    scores, report = model.scores, model.report
    vote = scores.set_index("model").loc[VOTE]
    tested = int(vote.caught + vote.missed + vote.false_alarms + vote.passed)
    blocks.heading(f"The vote: {vote.accuracy:.1%} {model.scored_against}")
    blocks.note(
        f"Trained on {words.count(report.training_walks, 'walk')} of {report.dataset}, and scored "
        f"once on the other {tested:,}. Precision is the share of flagged walks that are labelled "
        "abnormal; recall is the share of abnormal walks that were flagged."
    )
    titles = {
        "model": "Model",
        "accuracy": "Agreement" if report.labels.get("rules") else "Accuracy",
        "precision": "Precision",
        "recall": "Recall",
        "f1": "F1 score",
        "weight": "Weight in the vote",
    }
    shares = {
        name: scores[name].map(lambda share: "–" if pd.isna(share) else f"{share:.1%}")
        for name in list(titles)[1:]
    }
    blocks.table(scores.assign(**shares), titles)
    matrices = "".join(
        f"""<table><caption>{escape(row.model)}</caption>
        <thead><tr><th></th><th>Says abnormal</th><th>Says normal</th></tr></thead>
        <tr><th>Labelled abnormal</th><td class="right">{row.caught:,}</td><td>{row.missed:,}</td></tr>
        <tr><th>Labelled normal</th><td>{row.false_alarms:,}</td><td class="right">{row.passed:,}</td></tr>
        </table>"""
        for row in scores.itertuples()
    )
    st.html(f'{STYLE}<div class="matrices">{matrices}</div>')
