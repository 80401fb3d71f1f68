"""What the guard tells the pages about the person at the other end."""

from pydantic import BaseModel

from ridelens.data.store.team import Role

# The guard writes this header, and Streamlit copies it to `st.user` under the key.
HEADER, USER_KEY = "x-ridelens-visitor", "ridelens_visitor"


class Visitor(BaseModel, frozen=True):
    sign_in: str
    """The sign-in's id. Streamlit resumes a tab's session only while `st.user` stays the same, so
    the next person at this browser does not inherit an editor's buttons."""
    name: str
    role: Role
    ends: float
    """Seconds since 1970."""
    duration: str
    base_path: str
