# relay SOCAT PORT ADDRESS: returns once PORT listens. The relay ends with its process namespace.
relay() {
  local listening tries
  printf -v listening ':%04X 00000000:0000 0A' "$2"
  ("$1" "TCP4-LISTEN:$2,bind=127.0.0.1,fork,reuseaddr,nodelay,backlog=512" "$3" </dev/null &>/dev/null &)
  for ((tries = 0; tries < 2000; tries++)); do
    [[ $(</proc/net/tcp) == *"$listening"* ]] && return
    sleep 0.002
  done
  echo "launch: cannot open port $2 inside the sandbox" >&2
}
