# What the support agent may do. Change a value and run the suite to see what breaks.
window_days: 30             # for returns, counted from delivery
damage_window_days: 90
approval_limit: 200         # dollars; a person approves anything larger
restocking_percent: 10      # kept on opened goods, unless they came damaged
final_sale: [clearance, gift card]

# Questions that need no order. The first topic with one of its words in the message answers.
topics:
  - words: [restocking, opened]
    answer: Opened goods carry a restocking fee of {restocking_percent}%, unless they came damaged.
    source: help/restocking.md
  - words: [my money, bank, show up]
    answer: A refund reaches the card you paid with in 5 business days.
    source: help/refund-timing.md
  - words: [policy, how many days, how long]
    answer: You can return goods within {window_days} days of delivery, or {damage_window_days} days if they came damaged.
    source: help/returns.md
  - words: [shipping, postage]
    answer: Return shipping is free. Print a label at https://shop.example/labels.
    source: help/shipping.md
