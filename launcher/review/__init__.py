"""Blind review: four roles, told apart by what they cannot see, whose handoffs are validated by code.

`case` gathers the inputs and keeps `copies` of the work out of them. `pipeline` takes the four `stages`
in turn, each in its `room`, on one of the `engines`. A role hands over `shapes`; `handoff` and `proof`
turn those that pass into `records`, from which the `report` is built. `signing` is the person's part.
"""
