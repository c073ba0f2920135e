"""Google's error bodies. Clients match on their messages and on `details[0]`, so the words are part of the protocol."""

from collections.abc import Sequence
from typing import Any

from uncloak.server.calls import Reply, encode
from uncloak.server.perspective.messages import StatusResponse
from uncloak.server.refusals import BadKey, BadPayload, Overloaded, Refusal, TextTooLong

Detail = dict[str, Any]

_STATUSES = {
    403: "PERMISSION_DENIED",
    404: "NOT_FOUND",
    405: "UNIMPLEMENTED",
    408: "DEADLINE_EXCEEDED",
    429: "RESOURCE_EXHAUSTED",
    500: "INTERNAL",
    503: "UNAVAILABLE",
}
_NO_KEY = "Method doesn't allow unregistered callers (callers without established identity). Please use an API key."
_QUOTA = "Quota exceeded for quota metric 'Analysis requests (AnalyzeComment)'."


class CommentError(Refusal):
    """One of the API's own errors, as opposed to those of Google's front end."""

    def __init__(self, message: str, kind: str = "INVALID_REQUEST") -> None:
        super().__init__(message)
        self.details = [_api_detail(kind)]


class UnknownAttribute(CommentError):
    cause = None

    def __init__(self, attribute: str) -> None:
        super().__init__(f"Unknown requested attribute: {attribute}")


class Unsupported(CommentError):
    """Google's error for a language, which several clients answer by asking again without the attribute."""

    cause = None

    def __init__(self, attribute: str, languages: Sequence[str], requested: Sequence[str], advice: str) -> None:
        message = f"Attribute {attribute} does not support request languages: {', '.join(languages)}"
        super().__init__(message, "LANGUAGE_NOT_SUPPORTED_BY_ATTRIBUTE")
        declared = {"requestedLanguages": list(requested)} if requested else {}
        facts = {"detectedLanguages": list(languages), **declared, "attribute": attribute}
        self.details[0]["languageNotSupportedByAttributeError"] = facts
        self.details.append(_rpc_detail("LocalizedMessage", locale="en", message=advice))


def refuse(refusal: Refusal) -> Reply:
    code, message, headers = refusal.status, refusal.message, refusal.headers
    match refusal:
        case CommentError(details=details):
            pass
        case BadKey(missing=True):
            code, message, headers, details = 403, _NO_KEY, {}, [_reason("CREDENTIALS_MISSING")]
        case BadKey():
            code, headers, details = 400, {}, [_reason("API_KEY_INVALID")]
        case BadPayload(field=field):
            violation = {"description": message, **({"field": field} if field else {})}
            details = [_rpc_detail("BadRequest", fieldViolations=[violation])]
            message = f"Invalid JSON payload received. {message}"
        case TextTooLong(size=size, limit=limit):
            message = f"Comment text was too many bytes. Value ({size}) exceeded limit ({limit})."
            details = [_api_detail("COMMENT_TOO_LONG")]
        case Overloaded():
            message, details = f"{_QUOTA} {message}", [_reason("RATE_LIMIT_EXCEEDED")]
        case _:
            details = [_api_detail("INVALID_REQUEST") if code < 500 else _reason("INTERNAL")]
    status = _STATUSES.get(code, "INVALID_ARGUMENT")
    body: StatusResponse = {"error": {"code": code, "message": message, "status": status, "details": details}}
    return Reply(encode(body), code, headers=headers)


def _api_detail(kind: str) -> Detail:
    return {"@type": "type.googleapis.com/google.commentanalyzer.v1alpha1.Error", "errorType": kind}


def _rpc_detail(kind: str, **fields: Any) -> Detail:
    return {"@type": f"type.googleapis.com/google.rpc.{kind}", **fields}


def _reason(reason: str) -> Detail:
    service = {"service": "commentanalyzer.googleapis.com"}
    return _rpc_detail("ErrorInfo", reason=reason, domain="googleapis.com", metadata=service)
