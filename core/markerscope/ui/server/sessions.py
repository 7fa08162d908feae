"""The end of a visit. Streamlit has no timer for it, and tidies up only when another ends."""

from collections.abc import Callable

import streamlit as st
from streamlit.runtime import Runtime
from streamlit.runtime.scriptrunner import get_script_run_ctx

from markerscope.ui.server.memory import collect_garbage

# A tab may reconnect for `server.disconnectedSessionTTL` (two minutes). Its session is looked at
# this often in that time, and is closed at the last look, while Streamlit can still find it.
_LOOKS = 24


def end_with_the_tab(forget: Callable[[], None]) -> None:
    """Once this session's tab has gone, call `forget` and drop all that Streamlit holds of it."""
    context = get_script_run_ctx()
    if context is None or st.context.url is None:
        return
    session, server = context.session_id, Runtime.instance()
    loop = server.stopped.get_loop()  # type: ignore[attr-defined]
    pause = st.get_option("server.disconnectedSessionTTL") / _LOOKS

    def look(missed: int) -> None:
        missed = 0 if server.is_active_session(session) else missed + 1
        if missed < _LOOKS - 1:
            loop.call_later(pause, look, missed)
            return
        forget()
        server.close_session(session)
        loop.call_later(pause, collect_garbage)

    loop.call_soon_threadsafe(look, 0)
