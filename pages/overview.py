"""What Markerscope does; with a study open, both answers at a glance."""

import streamlit as st

from markerscope.ui.overview import show_answers, show_welcome
from markerscope.ui.shell import begin_page
from markerscope.ui.visit import current_visit

begin_page("Markerscope")
st.markdown(
    "Find the **few genes** that tell your classes apart, with an accuracy that you can trust.  \n"
    "See which **biological processes** differ, without a hundred near-duplicates."
)
if summary := current_visit().summary:
    show_answers(summary)
else:
    show_welcome()
