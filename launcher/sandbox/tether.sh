# Run a command, and end its process group when it, this shell or the launcher ends.
# For where there is no process namespace to do that.
set -m
"$@" &
job=$!
{
  while kill -0 $$ && kill -0 $PPID; do /bin/sleep 0.1; done
  kill -KILL -- -$job
} </dev/null &>/dev/null &
watcher=$!
set +m
exec 2>/dev/null
wait $job
status=$?
kill -KILL -- -$job -$watcher
exit $status
