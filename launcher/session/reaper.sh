# Outlives the launcher, however it dies, to end its children and remove its private folder ($1).
# Each line of input lists all that is alive now; the input ends when the launcher does.
trap '' HUP INT TERM
alive=
while read -r line; do alive=$line; done
if [ -n "$alive" ]; then
    kill -s TERM -- $alive
    sleep 1
    kill -s KILL -- $alive
fi
rm -rf -- "$1"
