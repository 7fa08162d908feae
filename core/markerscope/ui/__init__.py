"""The Streamlit side of the app."""

from markerscope.ui.server.downloads import let_downloads_wait
from markerscope.ui.server.memory import free_spent_optimisers, share_one_heap

share_one_heap()
free_spent_optimisers()
let_downloads_wait()
