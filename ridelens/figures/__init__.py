"""Tables in, Plotly figures and pydeck maps out. No Streamlit."""
