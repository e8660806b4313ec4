from django.http import StreamingHttpResponse
from django.utils.http import content_disposition_header

from analysis.services.exporting import Download


def attachment(download: Download) -> StreamingHttpResponse:
    disposition = content_disposition_header(as_attachment=True, filename=download.file_name)
    return StreamingHttpResponse(
        download.content,
        content_type=download.content_type,
        headers={"Content-Disposition": disposition},
    )
