import io

from PIL import Image


def picture(size=(40, 30), format="PNG", mode="RGB", **options):
    stream = io.BytesIO()
    Image.new(mode, size, "green").save(stream, format, **options)
    stream.seek(0)
    return stream
