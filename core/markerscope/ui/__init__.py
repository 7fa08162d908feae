"""The Streamlit side of the app."""

import os

# Arrow's own allocator holds on to freed memory, which a small host cannot spare. It reads this
# once, when it is imported.
os.environ.setdefault("ARROW_DEFAULT_MEMORY_POOL", "system")
