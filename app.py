"""Markerscope's entry point for `streamlit run`."""

from markerscope.ui.shell import run_app

run_app()
