"""The blog of Wagtail's tutorial, with its queries tuned. It runs in a virtual environment of its own."""
