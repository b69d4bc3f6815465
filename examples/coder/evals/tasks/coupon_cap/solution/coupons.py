def discounted(price: int, coupon: int) -> int:
    return price - min(coupon, price)
