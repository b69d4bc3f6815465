"""The tools that the Python agents share."""

STATUS = {"7": "shipped", "8": "invoiced"}


def lookup(order: str) -> str:
    """Find an order."""
    return STATUS[order]


def refund(order: str) -> str:
    """Refund an order."""
    return "card declined"
