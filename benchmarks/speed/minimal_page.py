"""The peer of clicks.py: the same controls over one plotly chart, and nothing else."""

import plotly.graph_objects as go
import streamlit as st


def chart_page() -> None:
    st.title("Minimal")
    cut = st.slider("Clusters", 1, 50, 8)
    term = st.selectbox("Category", [f"{rank}. term" for rank in range(1, 11)])
    st.plotly_chart(go.Figure(go.Scatter(y=[(x * cut) % 7 for x in range(50)], name=term)))


def other_page() -> None:
    st.title("Other")
    st.plotly_chart(go.Figure(go.Bar(y=list(range(10)))))


st.navigation([st.Page(chart_page, title="Markers"), st.Page(other_page, title="Categories")]).run()
