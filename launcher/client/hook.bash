# A lead's hook: post standard input to the launcher, and print its answer.
# Not an `http` hook, which the client's own sandbox refuses, and not Python, which takes ten times as long.
# The variables keep the token off the command line: `port` and `token` are set above this text.
export LC_ALL=C
body=$(cat)
exec 3<>"/dev/tcp/127.0.0.1/$port" || exit 1
printf 'POST /hook HTTP/1.0\r\nAuthorization: Bearer %s\r\nContent-Length: %s\r\n\r\n%s' "$token" "${#body}" "$body" >&3
read -r _ status _ <&3
[ "$status" = 200 ] || { echo "launch answered a hook with ${status:-nothing}." >&2; exit 1; }
while IFS= read -r header <&3 && [ "$header" != $'\r' ]; do :; done
exec cat <&3
