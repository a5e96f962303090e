"""An order for a batch, from a plan file or the `dispatch` tool, refused before any model is paid."""

import re
from collections.abc import Collection, Iterable
from graphlib import CycleError, TopologicalSorter
from pathlib import Path, PurePosixPath
from typing import Annotated, Any

from pydantic import (
    AfterValidator,
    BaseModel,
    ConfigDict,
    Field,
    ValidationError,
    field_validator,
    model_validator,
)

from launcher.errors import LaunchError, suggestion
from launcher.ledger.records import UnitRecord
from launcher.rules import Rules
from launcher.rules.files import read_toml
from launcher.session.tools import explain

MAX_UNITS = 500
_SAFE_ID = re.compile(r"(?!.*\.\.)(?!.*\.(lock)?$)[A-Za-z0-9][A-Za-z0-9._-]{0,63}")


def _text(text: str) -> str:
    if not text.strip():
        raise ValueError("is empty")
    if "\0" in text:
        raise ValueError("holds a NUL character")
    return text


def _one_line(text: str) -> str:
    return " ".join(text.split())


Task = Annotated[str, Field(max_length=100_000), AfterValidator(_text)]
Check = Annotated[str, Field(max_length=10_000), AfterValidator(_text)]
Title = Annotated[str, Field(max_length=200), AfterValidator(_text), AfterValidator(_one_line)]


class Fields(BaseModel):
    """A misspelt field is refused: ignoring `chek` would leave a unit unchecked."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    @model_validator(mode="before")
    @classmethod
    def _known_fields(cls, given: Any) -> Any:
        for name in given if isinstance(given, dict) else ():
            if name in ("model", "effort"):
                raise ValueError(f"unknown field `{name}`. The role pins it, so choose another `role`.")
            if name not in cls.model_fields:
                known = suggestion(name, cls.model_fields) or f" Known: {', '.join(cls.model_fields)}."
                raise ValueError(f"unknown field `{name}`.{known}")
        return given


class Unit(Fields):
    id: str = Field(description="A short name: letters, digits, - and _.")
    task: Task = Field(description="The whole brief. The worker sees nothing else of this conversation.")
    role: str = "sonnet-worker"
    check: Check | None = Field(
        default=None, description="Shell command that fails before the work and passes after."
    )
    paths: list[str] | None = Field(
        default=None, description="Globs of all that it may change; [] for read-only work."
    )
    after: list[str] = Field(default=[], description="Ids of the units whose work it needs.")
    tests: list[str] = Field(
        default=[], description="Test files that you wrote for it. Only it gets them, and cannot edit them."
    )
    refactor: bool = Field(
        default=False, description="Behaviour stays the same, so its check passes before too."
    )
    title: Title | None = Field(default=None, description="The subject of its commit.")

    @field_validator("id")
    @classmethod
    def _safe_in_a_ref(cls, id: str) -> str:
        if not _SAFE_ID.fullmatch(id):
            raise ValueError(f"{id[:80]!r} is not a safe id. Use up to 64 letters, digits, `-` and `_`.")
        return id

    @field_validator("paths", "tests")
    @classmethod
    def _inside_the_repository(cls, paths: list[str] | None) -> list[str] | None:
        for path in paths or ():
            if not path.strip() or path.startswith(("/", "!")) or ".." in PurePosixPath(path).parts:
                raise ValueError(f"{path!r} is not a path or glob below the repository's root.")
        return paths


class Units(Fields):
    """What a manager may order."""

    units: list[Unit] = Field(default=[], max_length=MAX_UNITS)
    check: Check | None = Field(default=None, description="Shell command that the merged result must pass.")


class Order(Units):
    """What a coordinator or a person may order."""

    goal: Task | None = Field(
        default=None, description="Instead of units: an outcome for a manager to cut into units."
    )
    refactor: bool = Field(default=False, description="The whole order is a refactor.")


class LeadUnits(Units):
    batch: str | None = Field(default=None, description="To add to a batch, running or ended: its id.")


class LeadOrder(Order, LeadUnits):
    pass


def parse_order(given: dict[str, Any], source: str) -> Order:
    try:
        return Order.model_validate(given)
    except ValidationError as error:
        faults = [line.replace("units.", "unit ", 1) for line in explain(error)]
        raise LaunchError(f"{source}: " + "\n  ".join(faults[:20])) from error


def read_plan(path: Path) -> dict[str, Any]:
    plan = read_toml(path)
    if not plan.get("unit") or "units" in plan:
        raise LaunchError(f"{path} must list each unit under a heading `[[unit]]`.")
    return {"units": plan.pop("unit"), **plan}


def units_of(
    order: Units, rules: Rules, batch: str, *, under_manager: bool, earlier: Iterable[UnitRecord] = ()
) -> list[UnitRecord]:
    """The order's units, once they are known to be runnable. `earlier` are those that the batch has."""
    goal = order.goal if isinstance(order, Order) else None
    if bool(goal) == bool(order.units):
        raise LaunchError("Give `units`." if under_manager else "Give either `goal` or `units`.")
    units = [Unit(id="goal", task=goal, role="manager", check=order.check)] if goal else order.units
    after = {unit.id: unit.after for unit in earlier} | {unit.id: unit.after for unit in units}
    taken = {id.lower() for id in after.keys() - {unit.id for unit in units}}
    for unit in units:
        if unit.id.lower() in taken:  # ids become ref names, and some disks ignore case
            raise LaunchError(f"Duplicate id `{unit.id}`: each unit needs its own, whatever the letter case.")
        taken.add(unit.id.lower())
        _require_role(unit, rules, under_manager)
        _require_known(unit, after.keys())
    try:
        TopologicalSorter(after).prepare()
    except CycleError as error:
        raise LaunchError(f"`after` makes a cycle: {' -> '.join(error.args[1])}. Remove one link.") from error
    all_refactor = isinstance(order, Order) and order.refactor
    return [_as_record(batch, unit, refactor=unit.refactor or all_refactor) for unit in units]


def _as_record(batch: str, unit: Unit, *, refactor: bool) -> UnitRecord:
    return UnitRecord(
        batch,
        unit.id,
        unit.role,
        unit.task,
        check_command=unit.check,
        paths=unit.paths,
        after=unit.after,
        title=unit.title,
        tests=unit.tests,
        refactor=refactor,
    )


def _require_known(unit: Unit, ids: Collection[str]) -> None:
    for other in unit.after:
        if other not in ids:
            raise LaunchError(
                f"Unit `{unit.id}` waits for an unknown unit `{other}`.{suggestion(other, ids)}"
            )


def _require_role(unit: Unit, rules: Rules, under_manager: bool) -> None:
    try:
        role = rules.role(unit.role)
    except LaunchError as error:
        raise LaunchError(f"Unit `{unit.id}`: {error}") from error
    if role.dispatches and under_manager:
        raise LaunchError(f"Unit `{unit.id}`: no {role.name} opens under a manager. Choose a worker's role.")
    if unit.tests and (unit.paths == [] or not (role.writes or role.dispatches)):
        raise LaunchError(f"Unit `{unit.id}` is read-only, so it cannot be given `tests`.")
    if role.name == "coordinator" or (role.protocol and not role.dispatches):
        raise LaunchError(f"Unit `{unit.id}`: {role.name} cannot take a unit. Choose a worker's role.")
