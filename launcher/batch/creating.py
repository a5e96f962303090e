"""Turn an order into records, on a snapshot of the checkout. These functions block, and save nothing."""

import os
from collections.abc import Sequence
from dataclasses import replace

from launcher.batch import given_tests
from launcher.batch.plan import Order, Units, units_of
from launcher.batch.stored import result_ref
from launcher.ledger.records import BatchRecord, SessionRecord, UnitRecord
from launcher.repo.git import Repo
from launcher.repo.refs import mark_private, set_ref
from launcher.repo.snapshot import snapshot
from launcher.rules import Rules


def new_batch(
    repo: Repo, rules: Rules, order: Units, dispatcher: SessionRecord | None
) -> tuple[BatchRecord, list[UnitRecord]]:
    id = os.urandom(4).hex()
    under_manager = bool(dispatcher and dispatcher.tier == "manager")
    units = units_of(order, rules, id, under_manager=under_manager)
    checkout = snapshot(repo)
    units = given_tests.name_files(repo, units, checkout.commit, {})
    base = given_tests.base_without(repo, units, checkout)
    mark_private(repo, id, checkout.head, base)
    set_ref(repo, result_ref(id), base)
    batch = BatchRecord(
        id,
        str(repo.root),
        base=base,
        tip=base,
        protocol_version=rules.protocol.version,
        head=checkout.head,
        branch=checkout.branch,
        dispatcher=dispatcher.id if dispatcher else None,
        under_manager=under_manager,
        check_command=None if isinstance(order, Order) and order.goal else order.check,
        max_usd=rules.config.max_usd,
        cap_usd=rules.config.max_usd,
    )
    return batch, given_tests.store(repo, batch, units, checkout.commit, {})


def further_units(
    repo: Repo, rules: Rules, order: Units, batch: BatchRecord, known: Sequence[UnitRecord]
) -> list[UnitRecord]:
    """They start from the batch's tip. Of the checkout as it is now, they get only their tests."""
    units = units_of(order, rules, batch.id, under_manager=batch.under_manager, earlier=known)
    if not any(unit.tests for unit in units):
        return units
    written = snapshot(repo).commit
    units = given_tests.name_files(repo, units, written, {})
    return given_tests.store(repo, replace(batch, tip=batch.base), units, written, {})
