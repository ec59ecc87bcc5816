from django.dispatch import Signal

# Sent with `post_ids` after posts were written in bulk, which sends no `post_save`. It asks for no automatic tags.
posts_imported = Signal()
