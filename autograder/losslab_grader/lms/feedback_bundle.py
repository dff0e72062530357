"""One zip of feedback pages, named so that the LMS hands each to its student."""

import io
import zipfile
from collections.abc import Iterable, Mapping

from losslab_grader.lms.names import printable
from losslab_grader.lms.receipts import Receipt
from losslab_grader.results import Result


def bundle_bytes(results: Iterable[Result], receipts: Mapping[str, Receipt | None]) -> bytes:
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as bundle:
        for result in results:
            receipt = receipts[result.student]
            prefix = receipt.feedback_prefix if receipt else ""
            name = f"{prefix}feedback.html" if prefix else f"{result.student}.html"
            member = zipfile.ZipInfo(printable(name))  # undated: the same pages give the same zip
            member.external_attr = 0o644 << 16
            bundle.writestr(member, result.feedback.read_bytes(), zipfile.ZIP_DEFLATED)
    return content.getvalue()
