# A streamed file that breaks off before its last chunk fails, and the file that was there stays.
. "$LIB"
exec 3< <(exec python3 -uc '
import socket, time
server = socket.create_server(("127.0.0.1", 0)); print(server.getsockname()[1])
while True:
    peer = server.accept()[0]; peer.recv(9999)
    peer.sendall(b"HTTP/1.1 200 OK\r\nContent-Type: text/csv\r\nTransfer-Encoding: chunked\r\n\r\nfa0\r\n" + b"1,abcdefg\n" * 400 + b"\r\n")
    time.sleep(0.5); peer.close()'); server=$!
trap 'kill $server' EXIT
read -r port <&3
b "$URL"; echo yesterday >orders.csv
try download "http://127.0.0.1:$port/orders.csv" orders.csv && fail "a cut-off file passed for whole"
has 'broke off'
[[ $(<orders.csv) == yesterday ]] || fail "the old file is gone"
