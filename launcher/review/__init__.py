"""Blind review: four roles, told apart by what they cannot see, whose handoffs are validated by code.

`case` gathers the inputs, and `screen` keeps the work out of them. `drafts` carries over what an earlier
review settled. `pipeline` takes the four `stages` in turn, each cut into parts that run side by side, each
part in its `room`, on one of the `engines`. A role hands over `shapes`; `handoff` and `proof` turn those that
pass into `records`, which give the `findings` and the `report`. `ruling` and `signing` are the person's.
"""
