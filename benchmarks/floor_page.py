"""The least that a Streamlit page can be: one slider and one chart."""

import plotly.graph_objects as go
import streamlit as st

if __name__ == "__main__":
    height = st.sidebar.slider("Height", 0, 100, 50)
    st.plotly_chart(go.Figure(go.Bar(y=[height, 50, 25])), key="chart")
