-- A model or effort off the pin is remembered, even if the session goes back to its pin.
UPDATE sessions SET
    model = coalesce(model, :model),
    effort = coalesce(effort, :effort),
    stray_model = iif(breaks_pin(pinned_model, :model), :model, stray_model),
    stray_effort = iif(pinned_effort != :effort, :effort, stray_effort)
WHERE id = :session
