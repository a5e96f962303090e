"""Split a unit's diff into its tests and its code, and build the trees on which DONE is proved.

`trees` assembles them from what `versions` makes of each changed file. Whether a file decides a check is
told by its name (`layout`, `runner`) and by following the checks' commands (`reach`). Within a file,
`cases` tells new test cases from changes to old ones, and `mixed` tells test settings from the rest.
"""

from launcher.batch.split.trees import Split, split

__all__ = ["Split", "split"]
