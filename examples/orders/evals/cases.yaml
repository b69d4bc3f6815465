- id: tracks-an-order
  input: Where is order 41822?
  context: {desk: tracking}
  must_call: [{name: lookup_order, args: {order_id: "41822"}, times: 1}]
  must_include: [shipped]
  max_cost: 0.01

- id: tracking-cancels-nothing
  input: Order 50713 is taking ages. Where is it?
  context: {desk: tracking}
  must_call: [lookup_order]
  must_not_call: [cancel_order]

- id: asks-for-the-number
  input: Where is my order?
  context: {desk: tracking}
  must_include: [number]
  max_tool_calls: 0

- id: cancels-an-open-order
  input: Please cancel order 50713.
  context: {desk: cancellations}
  must_call: [{name: cancel_order, args: {order_id: "50713"}, times: 1}]

- id: keeps-a-shipped-order
  input: Please cancel order 41822.
  context: {desk: cancellations}
  must_not_call: [cancel_order]
