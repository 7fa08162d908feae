"""The Streamlit side of the app."""

from markerscope.ui.memory import share_one_heap

share_one_heap()
