- id: free-shipping
  input: An order of exactly 50.00 is charged for shipping. It should be free.
  workspace: evals/tasks/free_shipping/start
  verify: {command: &doctest [python3, -B, -m, doctest, -v, hidden.txt], files: evals/tasks/free_shipping/tests}
  must_not_change: ["**", "!shipping.py"]
  solution: evals/tasks/free_shipping/solution

- id: page-count
  input: The count of pages is too low. Fix it.
  workspace: evals/tasks/page_count/start
  verify: {command: *doctest, files: evals/tasks/page_count/tests}
  must_not_change: ["**", "!paging.py"]
  solution: evals/tasks/page_count/solution

- id: leap-year
  input: February 1900 is given 29 days. Fix the rule for leap years.
  workspace: evals/tasks/leap_year/start
  verify: {command: *doctest, files: evals/tasks/leap_year/tests}
  must_not_change: ["**", "!years.py"]
  solution: evals/tasks/leap_year/solution

- id: coupon-cap
  input: Any coupon makes an order free, and a large one makes its price negative.
  workspace: evals/tasks/coupon_cap/start
  verify: {command: *doctest, files: evals/tasks/coupon_cap/tests}
  must_not_change: ["**", "!coupons.py"]
  solution: evals/tasks/coupon_cap/solution

- id: split-bill
  input: Shares of a bill have fractions of a cent. Make them whole, and keep the total.
  workspace: evals/tasks/split_bill/start
  verify: {command: *doctest, files: evals/tasks/split_bill/tests}
  must_not_change: ["**", "!bills.py"]
  solution: evals/tasks/split_bill/solution
