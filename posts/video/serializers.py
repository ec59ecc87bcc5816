from typing import Any

from rest_framework import serializers

from posts.video.models import MAX_LINK_LENGTH
from posts.video.status import State


class RenditionSerializer(serializers.Serializer[Any]):
    quality = serializers.IntegerField(help_text="720 for 720p.")
    width = serializers.IntegerField()
    height = serializers.IntegerField()
    bytes = serializers.IntegerField()
    url = serializers.CharField()


class CaptionsSerializer(serializers.Serializer[Any]):
    language = serializers.CharField()
    url = serializers.CharField(source="get_absolute_url")


class VideoOriginalSerializer(serializers.Serializer[Any]):
    name = serializers.CharField()
    bytes = serializers.IntegerField()
    url = serializers.CharField()


class VideoSerializer(serializers.Serializer[Any]):
    id = serializers.CharField(allow_null=True, help_text="New for each file or link. Null if there is neither.")
    link = serializers.CharField(allow_null=True, help_text="Its address on YouTube, Vimeo or PeerTube.")
    seconds = serializers.FloatField(allow_null=True)
    poster = serializers.CharField(allow_null=True)
    renditions = RenditionSerializer(many=True, help_text="Best first.")
    captions = CaptionsSerializer(many=True)
    original = VideoOriginalSerializer(allow_null=True, help_text="The uploaded file, for its author and editors.")


def _build_ids_field(help_text: str) -> serializers.ListField:
    return serializers.ListField(child=serializers.CharField(), required=False, max_length=10, help_text=help_text)


class VideoReplacementSerializer(serializers.Serializer[Any]):
    replaces = _build_ids_field("The `id` of the video, and of any complete upload, to delete. Any other gives 409.")


class VideoRemovalSerializer(serializers.Serializer[Any]):
    only = _build_ids_field("The `id` that you read. Any other video or complete upload gives 409.")


class VideoLinkSerializer(VideoReplacementSerializer):
    link = serializers.CharField(max_length=MAX_LINK_LENGTH)


class VideoFileSerializer(VideoReplacementSerializer):
    name = serializers.CharField(max_length=255)
    size = serializers.IntegerField(min_value=0, help_text="In bytes.")
    fingerprint = serializers.CharField(
        max_length=100, default="", allow_blank=True, help_text="Such as a checksum. Repeat it to resume an upload."
    )


class VideoUploadSerializer(serializers.Serializer[Any]):
    id = serializers.CharField(source="transfer.token")
    name = serializers.CharField(source="transfer.name")
    size = serializers.IntegerField(source="transfer.size")
    received = serializers.IntegerField(source="transfer.received", help_text="The offset of the next piece.")
    state = serializers.ChoiceField(State.values)
    percent = serializers.IntegerField(help_text="Of the present state's work.")
    error = serializers.CharField(allow_blank=True)


class VideoPieceSerializer(serializers.Serializer[Any]):
    offset = serializers.IntegerField(min_value=0, default=0, help_text="Where in the file these bytes belong.")


class CaptionInputSerializer(serializers.Serializer[Any]):
    text = serializers.CharField(required=False, trim_whitespace=False, help_text="WebVTT or SRT.")
    file = serializers.FileField(required=False, help_text="WebVTT or SRT, instead of `text`.")
    encoding = serializers.CharField(required=False, allow_blank=True, help_text="Of `file`, if it is not UTF-8.")

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        if ("text" in attrs) == ("file" in attrs):
            raise serializers.ValidationError({"text": "Send either text or file."})
        return attrs
