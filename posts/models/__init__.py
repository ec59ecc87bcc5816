from posts.models.history import Autosave, OldAddress, Revision
from posts.models.post import Post, PostQuerySet
from posts.models.upload import Upload

__all__ = ["Autosave", "OldAddress", "Post", "PostQuerySet", "Revision", "Upload"]
