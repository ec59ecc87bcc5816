"""Reading and converting video, captions and links. Plain data in and out; no Django."""
