"""What a failed call raises."""


class CallError(Exception):
    """`reason` is stable, such as CONVERSATION_NOT_FOUND; the message is for people.

    When no service answered, the reason is gRPC's own code, such as DEADLINE_EXCEEDED.
    """

    def __init__(self, reason: str, message: str) -> None:
        super().__init__(f"{reason}: {message}")
        self.reason = reason
        self.message = message
