"""Run workers and checks on several machines. Dask finds them, starts our process, and carries its bytes.

    launcher                          scheduler                  machine
    executor → fleet → remote ═ link ═══ claims ═══ worker ═══ machine → LocalExecutor on a mirror

Only `network`, `connection`, `scheduler` and `worker` import Dask.
"""
