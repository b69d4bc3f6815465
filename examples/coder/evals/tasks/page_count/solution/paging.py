def pages(items: int, size: int) -> int:
    return (items + size - 1) // size
