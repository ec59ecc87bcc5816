from posts.video.files import expire_transfers, remove_unused_files, remove_unused_poster
from posts.video.processing import add_rendition, prepare_video

__all__ = ["add_rendition", "expire_transfers", "prepare_video", "remove_unused_files", "remove_unused_poster"]
