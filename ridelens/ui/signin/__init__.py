"""The sign-in, which stands in front of Streamlit. Pages learn its outcome from `ui.access`."""
