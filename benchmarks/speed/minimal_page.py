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


def text_page() -> None:
    st.title("Text")


pages = {"Markers": chart_page, "Categories": other_page, "Methods": text_page}
st.navigation([st.Page(page, title=title) for title, page in pages.items()]).run()
