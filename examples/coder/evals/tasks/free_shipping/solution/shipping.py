def fee(total_cents: int) -> int:
    if total_cents >= 5000:
        return 0
    return 499
