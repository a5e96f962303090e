"""Run `launch` in a fork of a process that has imported it already, which halves the suite's time.

It is still a process of its own, with the test's environment, folder and pipes.
"""

import multiprocessing
import os
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor

_SLOW_TO_IMPORT = [
    *(
        "launcher.cli.running",
        "launcher.review.engines.client",
        "launcher.batch.lead",
        "launcher.doctor.examination",
    ),
    *(
        "launcher.session.server",
        "launcher.session.tool_server",
        "launcher.review.running",
        "launcher.review.opening",
        "launcher.review.engines.api",
        "git",
    ),
]
_forks = multiprocessing.get_context("forkserver")
_forks.set_forkserver_preload([__name__, *_SLOW_TO_IMPORT])


def run(args, cwd, stdin):
    (given, to_child), (out, childs_out), (errors, childs_errors) = (_forks.Pipe(False) for _ in range(3))
    streams = [given, childs_out, childs_errors]
    child = _forks.Process(target=_main, args=(args, cwd or os.getcwd(), dict(os.environ), streams))
    child.start()
    for stream in streams:
        stream.close()
    with ThreadPoolExecutor() as threads:
        try:
            threads.submit(_write, to_child, stdin)
            printed = list(threads.map(_read, [out, errors]))
            child.join()
        finally:
            child.kill()  # if the test timed out
    return subprocess.CompletedProcess(args, child.exitcode, *printed)


def _main(args, cwd, env, streams):
    from launcher.cli import main

    for descriptor, stream in enumerate(streams):
        os.dup2(stream.fileno(), descriptor)
        stream.close()
    os.chdir(cwd)
    os.environ.clear()
    os.environ.update(env)
    tempfile.tempdir = None
    sys.argv = ["launch", *args]
    sys.stdin = os.fdopen(0)
    sys.stdin.buffer.raw.name = "<stdin>"
    sys.stdout = os.fdopen(1, "w")
    sys.stderr = os.fdopen(2, "w", buffering=1, errors="backslashreplace")
    main()


def _write(pipe, text):
    with pipe, open(pipe.fileno(), "w", closefd=False) as file:
        file.write(text)


def _read(pipe):
    with pipe, open(pipe.fileno(), closefd=False) as file:
        return file.read()
