"""A download is made at the click, and must then last until the browser has asked for it.

Streamlit drops it once any two script runs have ended, whoever's they are. While another visitor
watches an analysis, that takes less than a second.
"""

from time import monotonic

from streamlit.runtime import media_file_manager
from streamlit.runtime.media_file_storage import MediaFileKind

_SECONDS_KEPT = 20


class _KeptAWhile(media_file_manager.MediaFileMetadata):
    def __init__(self, kind: MediaFileKind = MediaFileKind.MEDIA) -> None:
        super().__init__(kind)
        self._kept_until = monotonic() + _SECONDS_KEPT

    @property
    def is_marked_for_delete(self) -> bool:
        return super().is_marked_for_delete and monotonic() > self._kept_until


def let_downloads_wait() -> None:
    media_file_manager.MediaFileMetadata = _KeptAWhile  # type: ignore[misc]
