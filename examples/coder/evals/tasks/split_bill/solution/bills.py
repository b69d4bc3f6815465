def shares(cents: int, people: int) -> list[float]:
    extra = cents % people
    return [cents // people + (i < extra) for i in range(people)]
