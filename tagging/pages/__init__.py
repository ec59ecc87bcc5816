"""The editors' pages under /studio/tagging/."""
