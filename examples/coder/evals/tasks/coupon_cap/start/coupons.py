def discounted(price: int, coupon: int) -> int:
    return price - max(coupon, price)
