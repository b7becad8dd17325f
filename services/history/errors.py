"""The errors that only History answers with."""

import grpc

from threadkeep.common.errors import NotFound, ServiceError


class ConversationSealed(ServiceError):
    code = grpc.StatusCode.FAILED_PRECONDITION
    reason = "CONVERSATION_SEALED"
    default_message = "The conversation is kept on one device only."


class AttachmentNotFound(NotFound):
    reason = "ATTACHMENT_NOT_FOUND"
    default_message = "No such attachment."
